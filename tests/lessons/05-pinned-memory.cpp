#include "checks/life/boards.hpp"
#include "checks/life/gpu_habits.hpp"
#include "checks/session.hpp"

namespace life::checks {
namespace {

LESSON_CHECK(Lesson05, Pinned, new_idea(technique(6)),
             "TODO 1: the copies use memory pinned once") {
  const Measurement& run = Measurement::of();
  keeps_kernels_in_device_memory(run);
  const auto transferred = static_cast<double>(run.tally().bytes_transferred());
  run.require(transferred >= run.cells() / 4,
              Mistake("no-transfers", "step() does not copy the board to the device and back",
                      "This lesson is about those copies, so managed memory will not do."));

  const Operation* largest = nullptr;
  for (const Operation& copy : run.step()) {
    const bool crosses = copy.kind == OperationKind::upload || copy.kind == OperationKind::download;
    if (crosses && copy.pageable && (largest == nullptr || copy.bytes > largest->bytes))
      largest = &copy;
  }
  const double pinned = 100 - 100 * static_cast<double>(run.tally().pageable_bytes) / transferred;
  if (largest != nullptr && pinned < 99) {
    throw Mistake(
        "pageable-transfers",
        text(static_cast<int>(pinned), "% of the bytes copied use pinned memory; 99% must"),
        "The driver has to pass pageable memory through a pinned buffer of its own.",
        {{largest->name + " uses pageable memory", largest->site}});
  }
  for (const cuda_emulator::Resource& resource : run.acquired_in_second_step()) {
    if (resource.space != Space::pinned) continue;
    throw Mistake("pinned-every-step", "Memory is pinned again in every generation",
                  "Pinning costs more than a copy saves. Do it once, when the simulation is made.",
                  {{"it is pinned", resource.site}});
  }
}

LESSON_CHECK_WITH(Lesson05, NoLeaks, technique(1),
                  "TODO 2: everything is released, in the right way", releases_everything)

LESSON_CHECK(Lesson05, Timed, new_idea(technique(3)), "TODO 3: a copy is timed with events") {
  const Measurement& run = Measurement::of();
  run.require(run.trace().timed_copies > 0,
              Mistake("copy-not-timed", "No copy is timed",
                      "Record one event before a copy and one after it, wait for the second, and "
                      "then ask cudaEventElapsedTime, giving it the earlier event first."));
  if (run.reported_a_time()) return;
  session().note({"time-not-reported",
                  cuda_emulator::Severity::suspicion,
                  "A copy is timed, but the time goes nowhere",
                  {},
                  "Hand it to life::report_time(\"upload\", milliseconds). On a GPU, ./course run "
                  "and ./course bench then print it."});
}

LESSON_PLAYS_LIFE(Lesson05, correctness(2))
LESSON_WORKS_ON_THE_DEVICE(Lesson05, technique(1), usual_board)
LESSON_CHECK_WITH(Lesson05, Errors, technique(1), "a failed allocation or launch is reported",
                  reports_failures)

}  // namespace
}  // namespace life::checks
