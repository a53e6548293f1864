// The checks that every lesson shares: is the result Life, on every board that has caught a bug?
#pragma once

#include <functional>
#include <initializer_list>

#include "checks/check.hpp"
#include "checks/life/trial.hpp"
#include "life/board.hpp"

namespace life::checks {

// A dense random board. It depends on the run's seed, its size and `variant`.
Board soup(int width, int height, int variant = 0);

// With three cells of a block in its corners, which on a torus touch.
Board across_the_corners(Board board);

// Loads `board` into a started trial, and compares every generation with the reference.
void expect_life(Trial& trial, const Board& board, int generations);
// The same in a fresh trial.
void expect_life(const Board& board, int generations, const Setup& setup = {});
// The same in one call of advance(), so that only the last generation is compared.
void expect_leap(const Board& board, int generations, const Setup& setup = {});
// The same in a trial that has not been started.
void expect_leap(Trial& trial, const Board& board, int generations);
// Several calls in one simulation, with no look at the board inside each.
void expect_leaps_in_turn(Trial& trial, Board board, std::initializer_list<int> leaps);

void plays_life_on_a_soup();
void plays_life_at_every_size();
void plays_life_for_many_generations();
void takes_edits_and_restarts();
void plays_life_on_a_torus();

}  // namespace life::checks

// Four checks, each of this worth.
#define LESSON_PLAYS_LIFE(Suite, worth)                                                          \
  LESSON_CHECK_WITH(Suite, Soup, worth, "a random board, and all 512 neighbourhoods",            \
                    plays_life_on_a_soup)                                                        \
  LESSON_CHECK_WITH(Suite, Sizes, worth, "boards of every shape and size",                       \
                    plays_life_at_every_size)                                                    \
  LESSON_CHECK_WITH(Suite, Generations, worth, "many generations, with gliders at every border", \
                    plays_life_for_many_generations)                                             \
  LESSON_CHECK_WITH(Suite, Edits, worth, "edits between generations, and a second board",        \
                    takes_edits_and_restarts)

#define LESSON_PLAYS_LIFE_ON_A_TORUS(Suite, worth) \
  LESSON_CHECK_WITH(Suite, Torus, worth, "edges that wrap, at every size", plays_life_on_a_torus)
