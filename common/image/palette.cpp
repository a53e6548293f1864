#include "image/palette.hpp"

#include <algorithm>

namespace life::image {
namespace {

constexpr Rgb from_hex(std::uint32_t hex) {
  return {static_cast<std::uint8_t>(hex >> 16), static_cast<std::uint8_t>(hex >> 8),
          static_cast<std::uint8_t>(hex)};
}

constexpr Rgb dead_colour = from_hex(0x0D1117);
constexpr Rgb live_colour = from_hex(0xB4F078);

// Nine even steps along the viridis colour map. Each is lighter than the last, so the order
// survives every kind of colour blindness, and a grey print.
constexpr std::array<std::uint32_t, 9> viridis = {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C,
                                                  0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725};

constexpr Rgb shade(int level) {
  const auto mix = [level](int from, int to) {
    return static_cast<std::uint8_t>(from + (to - from) * level / ink::alive);
  };
  return {mix(dead_colour.red, live_colour.red), mix(dead_colour.green, live_colour.green),
          mix(dead_colour.blue, live_colour.blue)};
}

constexpr std::array<Rgb, ink::count> make_palette() {
  std::array<Rgb, ink::count> colours;
  for (int level = ink::dead; level <= ink::alive; ++level) colours[level] = shade(level);
  std::transform(viridis.begin(), viridis.end(), colours.begin() + ink::heat, from_hex);
  colours[ink::panel] = from_hex(0x1C222B);
  colours[ink::grid] = from_hex(0x262D38);
  colours[ink::text] = from_hex(0xF0F3F6);
  colours[ink::faint_text] = from_hex(0xA5AFBA);
  colours[ink::accent] = from_hex(0x79C0FF);
  colours[ink::warning] = from_hex(0xFFB757);
  colours[ink::beyond_board] = from_hex(0x363E4A);
  return colours;
}

}  // namespace

const std::array<Rgb, ink::count>& palette() {
  static constexpr auto colours = make_palette();
  return colours;
}

Image to_rgb(const Picture& picture) {
  Image image(picture.width(), picture.height());
  std::transform(picture.row(0), picture.row(picture.height()), image.row(0),
                 [&colours = palette()](Ink number) { return colours[number]; });
  return image;
}

}  // namespace life::image
