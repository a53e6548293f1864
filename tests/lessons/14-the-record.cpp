#include <initializer_list>
#include <utility>

#include "checks/life/boards.hpp"
#include "checks/life/gpu_habits.hpp"

namespace life::checks {
namespace {

// Whole launches, whether a launch has 4, 6, 8, 12, 16 or 24 generations.
constexpr int round_number = 48;

constexpr double bytes_budget = 0.07;

constexpr const char* about_ghosts =
    "An error near an edge points to the ghosts: call use_ghosts_for(n) before each launch of n "
    "generations, keep n at most layout_.margin, and compute the ghost rows too. One along a line "
    "points to the halo of a band or a warp.";

void expect_leaps(const Setup& setup) {
  for (const int generations : {4, 8, 16, 7, 31, 0}) {
    expect_leap(soup(61, 23, generations), generations, setup);
  }
  // Longer than any halo lasts, on a board whose rows end in the middle of a word.
  expect_leap(soup(77, 19), 67, setup);
  // Narrower and lower than a halo.
  for (const auto& [width, height] :
       std::initializer_list<std::pair<int, int>>{{5, 40}, {128, 9}}) {
    expect_leap(soup(width, height), 17, setup);
  }
}

void expect_within_budget(const Setup& setup) {
  stays_within_global_bytes(
      Measurement::with({wide_board, round_number, setup}), bytes_budget,
      "It takes about 8 generations between a load and a store, and little halo. If you have that, "
      "look for loads that are wasted: by lanes beyond the end of a row, which on this board is "
      "only 16 quads long, or through a pointer or reference, where each use loads again.");
}

LESSON_PLAYS_LIFE(Lesson14, correctness(1))

LESSON_CHECK(Lesson14, AnyNumber, correctness(2), "any number of generations at once") {
  expect_leaps({});
}

LESSON_CHECK(Lesson14, Wide, correctness(1), "boards that are wider than a warp's share") {
  expect_leap(soup(4200, 21), 16);
  expect_leap(soup(4200, 100), 8);  // Several bands high as well, so that seams cross.
}

LESSON_CHECK(Lesson14, Torus, correctness(2), "edges that wrap, at every size") {
  plays_life_on_a_torus();
  expect_leaps(torus);
}

LESSON_CHECK(Lesson14, Budget, new_idea(technique(6)),
             "TODO 1: at most 0.07 bytes of global memory a cell and generation") {
  expect_within_budget({});
}

LESSON_CHECK(Lesson14, TorusBudget, new_idea(technique(2)), "TODO 1: the same budget on a torus") {
  expect_within_budget(torus);
}

LESSON_WORKS_ON_THE_DEVICE(Lesson14, technique(1), usual_board)
LESSON_CLEANS_UP_AND_CHECKS_ERRORS(Lesson14, technique(1))

LESSON_ADVICE(Lesson14, Wrong, "wrong-board", about_ghosts)
LESSON_ADVICE(Lesson14, Remainder, "remainder-wrong", about_ghosts)

}  // namespace
}  // namespace life::checks
