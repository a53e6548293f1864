// Explains a board that differs from the reference.
#pragma once

#include <optional>
#include <string>
#include <vector>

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
// For a student with a version of their own: does the code play some other one?
std::optional<Finding> find_wrong_version(const Comparison& comparison);
// Do the cells that are set in `wrong` lie in a telling place?
std::optional<Shape> find_error_shape(const Comparison& comparison, const Board& wrong);

// Which cells seem not to have been computed at all, as a sentence, or nothing.
std::string what_was_left_out(const Trial& trial, const Comparison& comparison, const Board& wrong);

// These make experiments, for an error that its shape does not explain.
// Does the same work come out right with nothing before it?
std::optional<Finding> find_stale_state(const Trial& trial, const Comparison& comparison);
constexpr int longest_leap_tried = 24;
// The same call with the fewest generations that go wrong, if that is fewer.
std::optional<Comparison> shortest_wrong_leap(const Trial& trial);
// A few wrong cells have no shape. With those of other soups of the same size, they may.
Board with_errors_on_other_soups(const Trial& trial, Board wrong);

// Each kernel's first launch, with its shape, which beside the board's size often shows a limit.
// Nothing if there are more kernels than `most`.
std::vector<cuda_emulator::Witness> launches_in(const Trace& trace, std::size_t most);

// The first wrong cell, its neighbourhood, the likely cause, and a picture of the difference.
Mistake explain_wrong_board(const Trial& trial, const Comparison& first_seen);

}  // namespace life::checks
