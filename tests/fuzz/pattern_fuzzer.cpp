// Any bytes at all must be read or refused, and whatever is read must survive being written.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "patterns/place.hpp"
#include "patterns/read.hpp"
#include "patterns/write.hpp"

namespace life::patterns {
namespace {

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "not true: %s\n", what);
  std::abort();
}

void check_round_trip(const Pattern& pattern, Format format) {
  const Size size{pattern.cells.width(), pattern.cells.height()};
  std::string text;
  write_pattern(pattern.cells, pattern.universe.rule, Edges::dead, format,
                [&text](std::string_view piece) { text += piece; });
  const Pattern again = read_pattern(text, "written");
  require(place(again, size) == pattern.cells, "the cells survive");
  require(format != Format::rle || again.universe.rule == pattern.universe.rule,
          "the rule survives");
}

void check(std::string_view bytes) {
  constexpr std::int64_t quick_to_check = 1 << 16;
  Pattern pattern;
  try {
    pattern = read_pattern(bytes, "input");
    const Size board = pattern.universe.grid ? pattern.universe.grid->size : Size{100, 70};
    if (std::max(board.area(), pattern.cells.cell_count()) > quick_to_check) return;
    require(place(pattern, board).population() == pattern.cells.population(), "no cell is lost");
  } catch (const PatternError& error) {
    const std::string_view message = error.what();
    const auto is_printable = [](char symbol) { return symbol >= ' ' && symbol <= '~'; };
    require(std::all_of(message.begin(), message.end(), is_printable),
            "a message is one plain line");
    return;
  }
  check_round_trip(pattern, Format::rle);
  check_round_trip(pattern, Format::cells);
}

}  // namespace
}  // namespace life::patterns

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  life::patterns::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
