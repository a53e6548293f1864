// Are an AnalysedSimulation's answers right? Each of these throws a Mistake that explains why not.
#pragma once

#include <functional>
#include <optional>

#include "checks/life/trial.hpp"
#include "life/board.hpp"

namespace life::checks {

// The generation that a trial holds, and the one before it.
struct Moment {
  Board board;
  Board previous;
  std::optional<Board> loaded{};
};

void expect_heat_map(Trial& trial, const Moment& now);
void expect_histogram(Trial& trial, const Moment& now);
void expect_population(Trial& trial, const Moment& now);

// Puts the question to boards of many kinds, before and after steps, and makes sure that asking
// changes nothing.
void ask_on_every_board(const std::function<void(Trial&, const Moment&)>& expect);

}  // namespace life::checks
