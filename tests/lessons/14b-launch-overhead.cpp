#include <algorithm>
#include <set>
#include <utility>

#include "checks/life/boards.hpp"
#include "checks/life/gpu_habits.hpp"

namespace life::checks {
namespace {

constexpr Options no_cooperation{.launches_cooperatively = false};

// On a board so low, the starter's rounds are short, and many of them are quick to emulate.
constexpr Size low_board{200, 4};
constexpr int long_call = 128;
constexpr std::size_t host_launches_budget = 8;

constexpr const char* about_swapping =
    "Which board is in front? Each round swaps them. A graph keeps the pointers that it was "
    "captured with, capturing runs nothing, and a kernel swaps only its own copies.";

bool is_kernel(const Operation& work) { return work.kind == cuda_emulator::OperationKind::kernel; }

// A graph counts once, however many kernels it has.
std::size_t host_launches(const std::vector<Operation>& work) {
  std::set<std::uint32_t> graphs;
  std::size_t kernels = 0;
  for (const Operation& one : work) {
    if (one.graph_launch != 0) graphs.insert(one.graph_launch);
    kernels += one.graph_launch == 0 && is_kernel(one) ? 1 : 0;
  }
  return graphs.size() + kernels;
}

LESSON_CHECK(Lesson14b, Graph, new_idea(technique(4)),
             "TODO 1: at most 8 launches by the host, with no cooperative launch") {
  Trial trial(no_cooperation);
  expect_leap(trial, soup(low_board.width, low_board.height), long_call);
  const std::size_t launches = host_launches(trial.work_of_last_advance());
  if (launches <= host_launches_budget) return;
  throw Mistake("many-launches",
                text("The host makes ", launches, " launches for ", long_call,
                     " generations; the budget is ", host_launches_budget),
                "A graph counts as one launch, so put from 4 to 32 rounds into it. This board is 4 "
                "cells high, so a round has per_round_ = 4 generations.");
}

LESSON_CHECK(Lesson14b, GraphIsKept, technique(1), "a graph is built once, and replayed") {
  Trial trial(no_cooperation);
  expect_leap(trial, soup(low_board.width, low_board.height), long_call);
  // One more may be built, for the other board in front.
  trial.advance(long_call);
  trial.advance(long_call);
  for (const cuda_emulator::Resource& made : trial.last_reply().trace.acquired) {
    if (made.space != Space::graph) continue;
    throw Mistake("graph-rebuilt", "Each call of advance() builds its graph again",
                  "Instantiating a graph costs more than the launches that it saves. Keep it in a "
                  "member of the class.",
                  {{"it is instantiated", made.site}});
  }
}

LESSON_CHECK(Lesson14b, Persistent, new_idea(technique(4)),
             "TODO 2: one kernel of several blocks runs a short call") {
  Trial trial;
  expect_leap(trial, soup(usual_board.width, usual_board.height), 70);
  const std::vector<Operation>& work = trial.work_of_last_advance();
  if (const auto kernels = std::ranges::count_if(work, is_kernel); kernels != 1) {
    throw Mistake("not-persistent", text("70 generations take ", kernels, " kernels, and not one"),
                  "Move the loop over the rounds into a kernel, with grid.sync() between them.");
  }
  const Operation& kernel = *std::ranges::find_if(work, is_kernel);
  if (kernel.grid[0] * kernel.grid[1] * kernel.grid[2] > 1) return;
  throw Mistake("one-block", "The persistent kernel has only one block",
                "That needs no grid.sync(), but it uses one SM and leaves the others idle. Launch "
                "as many as can be resident at once.",
                {{"it is launched", kernel.site}});
}

// A soup would settle down, and then a round that is missed would not show.
Board glider_in_a_tube() {
  Board board(90, 5);
  for (const auto& [x, y] : {std::pair{1, 0}, {2, 1}, {0, 2}, {1, 2}, {2, 2}})
    board.set(x, y, true);
  return board;
}

LESSON_CHECK(Lesson14b, AnyNumber, correctness(2),
             "any number of generations, in call after call") {
  for (const Options& device : {Options{}, no_cooperation}) {
    Trial trial(device, torus);
    // The first long call has an odd number of rounds, so the second starts in the other board.
    expect_leaps_in_turn(trial, glider_in_a_tube(), {0, 165, 160, 3, 10, 11});
  }
  expect_leap(soup(77, 90), 67);
}

LESSON_CHECK(Lesson14b, Wide, correctness(1), "more tiles than can be resident at once") {
  expect_leap(soup(50'000, 2), 3);
}

LESSON_PLAYS_LIFE(Lesson14b, correctness(1))
LESSON_PLAYS_LIFE_ON_A_TORUS(Lesson14b, correctness(1))
LESSON_WORKS_ON_THE_DEVICE(Lesson14b, technique(1), usual_board)

LESSON_CHECK(Lesson14b, NoLeaks, technique(1), "nothing leaks") {
  releases_everything();
  releases_everything_after(no_cooperation, low_board, long_call);
}

LESSON_CHECK_WITH(Lesson14b, Errors, technique(1), "a failed allocation or launch is reported",
                  reports_failures)

LESSON_ADVICE(Lesson14b, Wrong, "wrong-board", about_swapping)
LESSON_ADVICE(Lesson14b, Remainder, "remainder-wrong", about_swapping)
LESSON_ADVICE(
    Lesson14b, Race, "global-memory-race",
    "In a persistent kernel, grid.sync() between the rounds takes the place of the next launch.")
LESSON_ADVICE(Lesson14b, Trap, "assertion-failed",
              "grid.sync() stops a kernel that was launched with <<<...>>>. It needs "
              "cudaLaunchCooperativeKernel.")

}  // namespace
}  // namespace life::checks
