// Boards past each usual limit: 1024 threads, many blocks each way, and 65,535 of anything.
#pragma once

#include <functional>
#include <initializer_list>

#include "checks/check.hpp"
#include "checks/life/trial.hpp"
#include "life/geometry.hpp"

namespace life::checks {

// Thin, so that they cost few cells.
constexpr Size longest_row{66'000, 5};
constexpr Size longest_column{5, 66'000};
constexpr Size large_board{2100, 1100};

struct LargeRun {
  Size size;
  int generations = 1;  // In one call of advance().
};

// Each run becomes a large case of the check whose Name is `check`.
bool add_large_runs(const char* suite, const char* check, Edges edges,
                    std::initializer_list<LargeRun> runs);

// A trial that is as cheap as it can be, if it only screens.
Trial large_trial(const Setup& setup = {});
// Says on which board `body` failed, and that smaller ones are right.
void on_large_board(Size size, const std::function<void()>& body);

}  // namespace life::checks

// Goes with LESSON_PLAYS_LIFE. Each argument is a LargeRun.
#define LESSON_PLAYS_LIFE_AT_LARGE_ON(Suite, ...) \
  [[maybe_unused]] const bool large_runs =        \
      add_large_runs(#Suite, "Sizes", Edges::dead, {__VA_ARGS__});
#define LESSON_PLAYS_LIFE_AT_LARGE(Suite) \
  LESSON_PLAYS_LIFE_AT_LARGE_ON(Suite, {longest_row}, {longest_column}, {large_board})

// Goes with a check whose Name is Torus.
#define LESSON_WRAPS_AT_LARGE_ON(Suite, ...) \
  [[maybe_unused]] const bool large_tori =   \
      add_large_runs(#Suite, "Torus", Edges::wrap, {__VA_ARGS__});
#define LESSON_WRAPS_AT_LARGE(Suite) \
  LESSON_WRAPS_AT_LARGE_ON(Suite, {longest_row}, {longest_column})
