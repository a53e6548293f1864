#include "checks/life/assigned.hpp"
#include "checks/life/boards.hpp"
#include "checks/life/gpu_habits.hpp"
#include "checks/life/large_boards.hpp"

namespace life::checks {
namespace {

const cuda_emulator::KernelCounts& counts() { return Measurement::of().tally().kernels; }

double per_cell(std::uint64_t count) {
  return static_cast<double>(count) / Measurement::of().cells();
}

LESSON_CHECK(Lesson06, LoadsTiles, new_idea(technique(1)),
             "TODO 1: tiles are loaded into shared memory") {
  Measurement::of().require(
      per_cell(counts().shared_bytes_stored) >= 1.0 / 8,
      Mistake("no-tile", "The board does not pass through shared memory",
              "Each block first copies its part of the board, with a halo of one cell all round, "
              "into a __shared__ array."));
}

LESSON_CHECK(Lesson06, Barrier, new_idea(technique(1)),
             "TODO 2: a barrier lies between loading and reading") {
  const Measurement& run = Measurement::of();
  run.forbid("shared-memory-race");
  run.require(counts().barriers > 0,
              Mistake("no-barrier", "No thread waits for the tile to be complete",
                      "A thread will read cells that other threads load, so all must pass a "
                      "__syncthreads() first."));
}

LESSON_PLAYS_LIFE(Lesson06, correctness(2))
LESSON_PLAYS_LIFE_AT_LARGE(Lesson06)
[[maybe_unused]] const bool many_words =
    add_large_runs("Lesson06", "Sizes", Edges::dead, {{longest_row_of_bytes}});

LESSON_CHECK(Lesson06, Budget, new_idea(technique(7)),
             "TODO 3: neighbours come from the tile, with at most 2 global loads per cell") {
  const Measurement& run = Measurement::of();
  run.require_mostly_life();
  if (per_cell(counts().global_loads) > 2) {
    throw Mistake("too-many-global-loads",
                  text(two_decimals(per_cell(counts().global_loads)),
                       " global loads per cell; the budget is 2"),
                  "Share the loading of a tile among its threads, and read all nine cells of a "
                  "neighbourhood from "
                  "the tile. If you do that already, the tile is too small: the smaller it is, the "
                  "more of it is halo.");
  }
  // A tile that the result does not depend on is a decoy, or only each thread's own scratch space.
  const std::optional<Board> scrambled = run.experiment({.scramble_shared = true});
  if (counts().shared_loads_from_others == 0 ||
      (scrambled && agreement(*scrambled, expected_after(run.board(), 1)) > 0.99)) {
    throw Mistake(
        "tile-not-used", "Neighbours are not read from shared memory",
        "The result does not depend on anything that one thread stores there for another. "
        "That can be fast, as the lesson's page shows, but this exercise is the tile.");
  }
}

LESSON_WORKS_ON_THE_DEVICE(Lesson06, technique(1), usual_board)
LESSON_CLEANS_UP_AND_CHECKS_ERRORS(Lesson06, technique(1))

LESSON_CHECK(Lesson06, Words, optional_step,
             "TODO 4 (optional, after stage two): the tile with four cells per thread") {
  Measurement::of().require_mostly_life();
  if (per_cell(Measurement::of().tally().threads) > 0.5 || per_cell(counts().global_loads) > 0.5) {
    throw Mistake(
        "one-cell-a-thread", "Stage one is done, and TODO 4 can wait",
        "The tile has cut the loads, but this kernel is slower than lesson 05's. Stage two, which "
        "is lesson 06b, makes it faster. TODO 4 then puts the two together, for no points.");
  }
}

}  // namespace
}  // namespace life::checks
