// The few colours that pictures of a board use. A picture names them by number, which is what a GIF
// stores and a third of the memory.
#pragma once

#include <array>
#include <cstdint>

#include "image/image.hpp"

namespace life::image {

using Ink = std::uint8_t;
using Picture = Raster<Ink>;

namespace ink {
inline constexpr Ink dead = 0;  // The inks between these two are shades, for zooming out.
inline constexpr Ink alive = 15;
inline constexpr Ink heat = 16;  // heat + n is for a cell with n live neighbours.
inline constexpr Ink panel = 25;
inline constexpr Ink grid = 26;
inline constexpr Ink text = 27;
inline constexpr Ink faint_text = 28;
inline constexpr Ink accent = 29;
inline constexpr Ink warning = 30;
inline constexpr Ink beyond_board = 31;
inline constexpr int count = 32;
}  // namespace ink

const std::array<Rgb, ink::count>& palette();

Image to_rgb(const Picture& picture);

}  // namespace life::image
