// One student's own version of Life. grading/lessons/variants.py makes them.
#pragma once

#include <array>
#include <string>

#include "life/board.hpp"
#include "life/lesson.hpp"
#include "life/rule.hpp"

namespace life {

// What each cell of the 3 x 3 block adds to the count if it is alive, row after row.
using Weights = std::array<int, 9>;

// As it stands, this is Conway's Life.
struct Variant {
  enum class Side { none, top, bottom, left };

  Weights weights{1, 1, 1, 1, 0, 1, 1, 1, 1};
  Rule rule = conway;
  Side live_side = Side::none;  // Unless the edges wrap, all beyond it is alive, corners included.

  // From "120301021/B246/S135/top". An empty text is Conway's. Throws std::invalid_argument.
  static Variant parse(const std::string& code);

  bool is_conways() const { return *this == Variant{}; }
  // (x, y) may be one step off the board.
  bool is_alive(const Board& board, int x, int y, Edges edges) const;
  int count(const Board& board, int x, int y, Edges edges) const;
  Board advance(Board board, int generations, Edges edges) const;

  bool operator==(const Variant&) const = default;
};

}  // namespace life
