// Lettering, in stb's small built-in font, so that no font file has to be found.
#pragma once

#include <string_view>

#include "image/palette.hpp"

namespace life::image {

// From the top of one line to the top of the next, at scale 1.
inline constexpr int line_height = 12;

// The font is ASCII; any other character is drawn as a question mark.
void draw_text(Picture& picture, Point top_left, std::string_view text, Ink colour, int scale = 1);
int text_width(std::string_view text, int scale = 1);

}  // namespace life::image
