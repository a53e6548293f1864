#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "life/board.hpp"
#include "life/geometry.hpp"
#include "life/lesson.hpp"
#include "life/rule.hpp"

namespace life::patterns {

// The largest pattern that is read. A few bytes of RLE can describe any size, so these are checked
// before anything is allocated.
inline constexpr int max_pattern_side = 1 << 20;
inline constexpr std::int64_t max_pattern_cells = std::int64_t{1} << 32;
inline constexpr int max_coordinate = 1'000'000'000;

constexpr bool is_too_large(std::int64_t width, std::int64_t height) {
  return width > max_pattern_side || height > max_pattern_side ||
         width * height > max_pattern_cells;
}

inline std::string size_limit() {
  return "the limit is " + std::to_string(max_pattern_side) + " cells a side and " +
         std::to_string(max_pattern_cells) + " in all";
}

// A board that a rule asks for with Golly's suffix: `:P` has dead edges and `:T` wraps.
struct BoundedGrid {
  Size size;
  Edges edges = Edges::dead;

  bool operator==(const BoundedGrid&) const = default;
};

// What a rule's text says: "B36/S23:T100,80".
struct Universe {
  Rule rule = conway;
  std::optional<BoundedGrid> grid = {};

  bool operator==(const Universe&) const = default;
};

struct Pattern {
  Board cells;  // The rectangle that the file spells out, dead cells included. At least 1 x 1.
  Rect live;    // The box around its live cells; empty if there are none.
  Universe universe;
  std::optional<Size> declared_size;  // From an RLE header, which may well be wrong.
  std::optional<Point> position;      // Of the top-left cell, from the middle of a bounded grid.
  std::vector<std::string> warnings;
};

// Text that is not a pattern, or describes one that cannot be simulated.
class PatternError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace life::patterns
