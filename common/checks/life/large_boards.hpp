// Boards past each usual limit: 1024 threads, many blocks each way, and 65,535 of anything.
#pragma once

#include <functional>
#include <initializer_list>
#include <utility>

#include "checks/check.hpp"
#include "checks/life/trial.hpp"
#include "life/geometry.hpp"

namespace life::checks {

// Thin, so that they cost few cells.
constexpr Size longest_row{66'000, 5};
constexpr Size longest_column{5, 66'000};
// More than 65,535 words, of 4 cells and of 32.
constexpr Size longest_row_of_bytes{264'000, 2};
constexpr Size longest_row_of_bits{2'112'000, 2};
constexpr Size large_board{2100, 1100};

struct LargeRun {
  Size size;
  int generations = 1;  // In one call of advance().
};

// Each run becomes a large case of the check whose Name is `check`.
bool add_large_runs(const char* suite, const char* check, Edges edges,
                    std::initializer_list<LargeRun> runs);

// One case of many small boards, whose sides leave every remainder after a tile of up to `most`
// cells. The number of generations goes round from `generations.first` to `generations.second`.
bool add_sweep(const char* suite, const char* check, Edges edges, int most,
               std::pair<int, int> generations);

// A trial that is as cheap as it can be, if it only screens.
Trial large_trial(const Setup& setup = {});
// Says on which board `body` failed, and that smaller ones are right.
void on_large_board(Size size, const std::function<void()>& body);

}  // namespace life::checks

// This adds to the checks of LESSON_PLAYS_LIFE. A limit is plainest on a long board, so those go
// first.
#define LESSON_PLAYS_LIFE_AT_LARGE(Suite)                                 \
  [[maybe_unused]] const bool large_runs =                                \
      add_large_runs(#Suite, "Sizes", Edges::dead,                        \
                     {{longest_row}, {longest_column}, {large_board}}) && \
      add_sweep(#Suite, "Sizes", Edges::dead, 66, {1, 1});

// This adds to a check whose Name is Torus.
#define LESSON_WRAPS_AT_LARGE(Suite)                                                     \
  [[maybe_unused]] const bool large_tori =                                               \
      add_large_runs(#Suite, "Torus", Edges::wrap, {{longest_row}, {longest_column}}) && \
      add_sweep(#Suite, "Torus", Edges::wrap, 66, {1, 2});
