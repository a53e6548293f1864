#include <algorithm>
#include <set>

#include "suite/boards.hpp"
#include "suite/gpu_habits.hpp"

namespace life::checks {
namespace {

// Tall, so that strips of a fixed height are several too.
constexpr Size tall_board{60, 1100};
constexpr double least_overlap = 0.25;
constexpr std::uint32_t default_stream = 1;

const Measurement& run() { return Measurement::of(tall_board); }

const char* name_of(OperationKind kind) {
  if (kind == OperationKind::upload) return "uploads";
  return kind == OperationKind::kernel ? "kernels" : "downloads";
}

// The share of one kind's bytes that is free to run beside some work of the other kind.
double overlap(OperationKind kind, OperationKind other) {
  const std::vector<Operation>& step = run().step();
  double total = 0;
  double free = 0;
  for (const Operation& operation : step) {
    if (operation.kind != kind) continue;
    const auto bytes = static_cast<double>(operation.bytes + operation.counts.global_bytes_stored);
    total += bytes;
    const auto runs_beside = [&](const Operation& candidate) {
      return candidate.kind == other && candidate.free_to_overlap(operation);
    };
    if (std::any_of(step.begin(), step.end(), runs_beside)) free += bytes;
  }
  return total == 0 ? 0 : free / total;
}

[[noreturn]] void explain_missing_overlap(const std::string& headline) {
  const std::vector<Operation>& step = run().step();
  for (const Operation& operation : step) {
    if (!operation.pageable) continue;
    throw Mistake("pageable-async-copy", headline,
                  "A copy of pageable memory may hold up the host until it is done, whatever its "
                  "name says. Only pinned memory is copied in the background.",
                  {{operation.name + " uses pageable memory", operation.site}});
  }
  for (const Operation& operation : step) {
    if (operation.stream != default_stream) continue;
    throw Mistake(
        "default-stream", headline,
        "Work in the default stream waits for all other streams, and they wait for it. "
        "Give every copy and launch its stream: a launch takes it as the fourth argument.",
        {{operation.name + " is in the default stream", operation.site}});
  }
  throw Mistake(
      "no-overlap", headline,
      "Something puts them in a row: a wait on the host inside the loop over strips, an "
      "event that is recorded later than it need be, or too few strips. Queue every strip "
      "first, and wait once at the end.");
}

// No points for this alone: a stream that is never used is not yet the idea.
LESSON_CHECK(Lesson07, Creates, technique(0), "TODO 1: streams are created") {
  const auto& acquired = run().trace().acquired;
  const auto is_stream = [](const auto& resource) { return resource.space == Space::stream; };
  run().require(std::count_if(acquired.begin(), acquired.end(), is_stream) >= 2,
                Mistake("no-streams", "Fewer than two streams are created",
                        "Work in one stream runs in order, so overlap takes at least two."));
}

LESSON_CHECK(Lesson07, Strips, new_idea(technique(2)),
             "TODO 2: the board goes strip by strip, through several streams") {
  std::set<std::uint32_t> streams;
  for (const Operation& operation : run().step()) streams.insert(operation.stream);
  run().require(run().tally().launches >= 2 && streams.size() >= 2,
                Mistake("no-strips",
                        text("On a board of 60 x 1100 cells, a step has ",
                             counted(run().tally().launches, "kernel"), " and uses ",
                             counted(streams.size(), "stream")),
                        "Cut the board into strips of rows, each with an upload, a kernel and a "
                        "download of its own, and spread that work over several streams."));
}

LESSON_CHECK(Lesson07, Ordered, technique(1), "TODO 3: no stream races with another") {
  run().forbid("stream-race");
}

LESSON_CHECK(Lesson07, Waits, technique(1), "TODO 4: step() waits for its work") {
  run().forbid("host-race");
}

LESSON_PLAYS_LIFE(Lesson07, correctness(2))

LESSON_CHECK(Lesson07, Overlaps, new_idea(technique(5)),
             "uploads, kernels and downloads are free to overlap") {
  run().require_mostly_life();
  for (const auto& [one, other] : {std::pair{OperationKind::upload, OperationKind::kernel},
                                   std::pair{OperationKind::kernel, OperationKind::download},
                                   std::pair{OperationKind::upload, OperationKind::download}}) {
    const double share = std::min(overlap(one, other), overlap(other, one));
    if (share >= least_overlap) continue;
    explain_missing_overlap(text(static_cast<int>(100 * share), "% of the ", name_of(one), " and ",
                                 name_of(other), " are free to overlap each other; 25% must be"));
  }
}

LESSON_WORKS_ON_THE_DEVICE(Lesson07, technique(1), tall_board)
LESSON_CLEANS_UP_AND_CHECKS_ERRORS(Lesson07, technique(1))

}  // namespace
}  // namespace life::checks
