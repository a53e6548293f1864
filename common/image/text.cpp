#include "image/text.hpp"

#include <stb/stb_easy_font.h>

#include <array>
#include <span>
#include <string>
#include <vector>

namespace life::image {
namespace {

// stb draws each stroke of a letter as a rectangle, clockwise from its top-left corner.
struct Vertex {
  float x, y, z;
  std::array<unsigned char, 4> colour;
};
using Stroke = std::array<Vertex, 4>;

constexpr std::size_t most_strokes_in_a_letter = 16;

// stb indexes its tables by character, unchecked.
std::string to_ascii(std::string_view text) {
  std::string ascii;
  for (const char letter : text) {
    const bool continues_utf8_sequence = (letter & 0xC0) == 0x80;
    if (!continues_utf8_sequence) ascii += letter >= ' ' && letter <= '~' ? letter : '?';
  }
  return ascii;
}

}  // namespace

void draw_text(Picture& picture, Point top_left, std::string_view text, Ink colour, int scale) {
  std::string ascii = to_ascii(text);
  std::vector<Stroke> strokes(ascii.size() * most_strokes_in_a_letter);
  const int count = stb_easy_font_print(0, 0, ascii.data(), nullptr, strokes.data(),
                                        static_cast<int>(strokes.size() * sizeof(Stroke)));
  const auto pixels = [scale](float length) { return static_cast<int>(length) * scale; };
  for (const Stroke& stroke : std::span(strokes).first(count)) {
    const Vertex& first = stroke[0];
    const Vertex& opposite = stroke[2];
    picture.fill({top_left.x + pixels(first.x), top_left.y + pixels(first.y),
                  pixels(opposite.x - first.x), pixels(opposite.y - first.y)},
                 colour);
  }
}

int text_width(std::string_view text, int scale) {
  return stb_easy_font_width(to_ascii(text).data()) * scale;
}

}  // namespace life::image
