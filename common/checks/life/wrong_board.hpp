// Explains a board that differs from the reference.
#pragma once

#include <optional>
#include <string>

#include "checks/life/trial.hpp"
#include "checks/mistake.hpp"
#include "life/board.hpp"

namespace life::checks {

struct Comparison {
  std::optional<Board> before_previous{};
  Board previous;
  int generation = 0;
  Board expected{};
  std::optional<Board> loaded{};  // Generation 0, if a single advance() led from there to here.
  Edges edges = Edges::dead;
  StoredBoard actual{};

  bool is_leap() const { return loaded && generation > 1; }
};

struct Finding {
  std::string cause;
  std::string explanation;
};

struct Shape {
  std::string cause;
  std::string where;
  std::string advice;  // For when nothing better explains it.
};

// Is the board what some well-known slip in the rule or the loop would give?
std::optional<Finding> find_wrong_method(const Comparison& comparison);
// Do the cells that are set in `wrong` lie in a telling place?
std::optional<Shape> find_error_shape(const Comparison& comparison, const Board& wrong);

// The first wrong cell, its neighbourhood, the likely cause, and a picture of the difference.
Mistake explain_wrong_board(const Trial& trial, const Comparison& comparison);

}  // namespace life::checks
