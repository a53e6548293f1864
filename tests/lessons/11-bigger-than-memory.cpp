#include <algorithm>

#include "checks/life/boards.hpp"
#include "checks/life/gpu_habits.hpp"
#include "checks/life/large_boards.hpp"

namespace life::checks {
namespace {

constexpr Size tall_board{60, 1100};

Setup within(std::uint64_t bytes) { return {.constraints = {.device_memory = bytes}}; }

const Measurement& run() { return Measurement::of(tall_board); }

void require_budget(const Trace& trace, Size board, std::uint64_t budget) {
  if (trace.peak_device_bytes <= budget) return;
  std::vector<cuda_emulator::Witness> witnesses;
  std::uint64_t largest = 0;
  for (const cuda_emulator::Resource& resource : trace.acquired) {
    const bool on_device = resource.space == Space::device || resource.space == Space::managed;
    if (!on_device || resource.bytes <= largest) continue;
    largest = resource.bytes;
    witnesses = {{"the largest allocation is " + counted(largest, "byte"), resource.site}};
  }
  throw Mistake("over-memory-budget",
                text("The simulation holds ", counted(trace.peak_device_bytes, "byte"),
                     " of device memory; the budget is ", budget),
                text("The board was ", board.width, " x ", board.height,
                     ". life::device_memory_budget() is for all buffers together, with their halo "
                     "rows and padding."),
                witnesses);
}

void require_usual_budget() {
  require_budget(run().trace(), tall_board,
                 worker::usual_device_memory({tall_board.width, tall_board.height}));
}

void require_strips() {
  require_usual_budget();
  keeps_kernels_in_device_memory(run());
  run().forbid("copy-out-of-bounds");
  const worker::Tally& step = run().tally();
  run().require(run().could_hold_board(step.bytes_uploaded),
                Mistake("no-upload", "step() does not copy the board to the device",
                        "Each strip goes up with the row above it and the row below it."));
  run().require(run().could_hold_board(step.bytes_downloaded),
                Mistake("no-download", "step() does not copy a board back to the host",
                        "Each strip's result comes back to its own rows of the next board."));
}

LESSON_CHECK(Lesson11, Fits, new_idea(technique(1)), "TODO 1: the buffers fit in the budget") {
  const std::uint64_t held = run().trace().peak_device_bytes;
  if (held > 0 && static_cast<double>(held) < run().cells()) credit_attempt();
  require_usual_budget();
  run().require(run().trace().peak_device_bytes > 0,
                Mistake("no-device-memory", "Nothing is allocated in device memory",
                        "A strip must be in device memory while a kernel works on it."));
}

LESSON_CHECK_WITH(Lesson11, Strips, new_idea(technique(1)),
                  "TODO 2: strips go through those buffers", require_strips)

LESSON_CHECK(Lesson11, Ordered, new_idea(technique(1)),
             "TODO 3: a buffer is refilled only once it is free") {
  require_strips();
  run().forbid("stream-race");
  run().forbid("host-race");
}

LESSON_PLAYS_LIFE(Lesson11, correctness(2))
LESSON_PLAYS_LIFE_AT_LARGE(Lesson11)
[[maybe_unused]] const bool many_words =
    add_large_runs("Lesson11", "Sizes", Edges::dead, {{longest_row_of_bytes}});

LESSON_CHECK(Lesson11, AnyBudget, new_idea(technique(3)), "the right board within any budget") {
  // The least that is ever given, at an odd width; one that divides nothing; and more than enough.
  for (const auto& [board, budget] : {std::pair{Size{301, 150}, worker::least_device_memory({301})},
                                      {Size{17, 700}, 2999},
                                      {Size{33, 50}, std::uint64_t{1} << 40}}) {
    Trial trial({}, within(budget));
    try {
      trial.start(board.width, board.height);
      expect_life(trial, soup(board.width, board.height), 1);
    } catch (const Mistake& mistake) {
      throw mistake.with(text("The budget was ", counted(budget, "byte"), "."));
    }
    require_budget(trial.trace(), board, budget);
  }
}

LESSON_CHECK(Lesson11, Reuses, technique(1), "the buffers are allocated once") {
  run().require_mostly_life();
  for (const cuda_emulator::Resource& resource : run().acquired_in_second_step()) {
    if (resource.space == Space::stream || resource.space == Space::event) continue;
    throw Mistake("allocates-every-step", "Memory is allocated again in every generation",
                  "cudaMalloc and cudaFree are slow, and may wait for the whole device. Allocate "
                  "a few buffers when the simulation is made, and pass the strips through them.",
                  {{"it is allocated", resource.site}});
  }
}

LESSON_CHECK(Lesson11, Overlaps, technique(2),
             "uploads, kernels and downloads are free to overlap") {
  overlaps_copies_and_kernels(run());
}

LESSON_CHECK(Lesson11, OnTheDevice, technique(1), "many threads of a kernel do the work") {
  try {
    computes_on_the_device(run());
  } catch (const Mistake& mistake) {
    if (mistake.cause() != "too-few-threads") throw;
    throw mistake.with(
        wrapped("A launch can have no more work than its strip. Are the strips as tall as the "
                "budget allows?"));
  }
}

LESSON_CLEANS_UP_AND_CHECKS_ERRORS(Lesson11, technique(1))

LESSON_ADVICE(Lesson11, Halo, "unwritten-read",
              "A slot's input needs strip.count() + 2 rows, from row strip.begin - 1 on. Does "
              "upload() bring them all?")
LESSON_ADVICE(
    Lesson11, Race, "stream-race",
    "Streams are numbered as they were made: uploads_, kernels_, downloads_. If a download races "
    "with an upload, it may be landing in the host board that uploads still read.")
LESSON_ADVICE(Lesson11, Range, "copy-out-of-bounds",
              "The last strip may be short, and the halo starts one row above its strip.")

}  // namespace
}  // namespace life::checks
