#include "checks/life/boards.hpp"
#include "checks/life/gpu_habits.hpp"
#include "checks/life/large_boards.hpp"

namespace life::checks {
namespace {

void require_copy(const Measurement& run, OperationKind kind, const Mistake& missing) {
  std::uint64_t bytes = 0;
  cuda_emulator::Site site;
  for (const Operation& operation : run.step()) {
    if (operation.kind != kind) continue;
    bytes += operation.bytes;
    site = operation.site;
  }
  run.require(bytes > 0, missing);
  run.require(run.could_hold_board(bytes),
              Mistake("copy-too-small",
                      text("Only ", counted(bytes, "byte"), " are copied, for ",
                           run.board().cell_count(), " cells"),
                      "The size is the number of cells times the size of one. sizeof of a pointer "
                      "or a vector says nothing about what it holds.",
                      {{"the copy is", site}}));
}

LESSON_CHECK(Lesson03, Allocates, new_idea(technique(1)), "TODO 1: there is room on the device") {
  const Measurement& run = Measurement::of();
  run.require(
      run.could_hold_board(run.bytes_acquired(Space::device) + run.bytes_acquired(Space::managed)),
      Mistake("no-device-memory", "No board is allocated in device memory",
              "The GPU has a memory of its own. Ask for some with cudaMalloc."));
}

LESSON_CHECK(Lesson03, Copies, new_idea(technique(1)),
             "TODO 2: the board is copied there and back") {
  const Measurement& run = Measurement::of();
  if (run.could_hold_board(run.bytes_acquired(Space::managed)))
    return;  // The driver does the copying.
  keeps_kernels_in_device_memory(run);
  require_copy(run, OperationKind::upload,
               Mistake("no-upload", "step() does not copy the board to the device",
                       "The course may edit the host's board between steps, so each step begins "
                       "with a cudaMemcpy from host to device."));
  require_copy(run, OperationKind::download,
               Mistake("no-download", "step() does not copy a board back to the host",
                       "The host cannot read device memory, so each step ends with a cudaMemcpy "
                       "from device to host."));
}

LESSON_CHECK(Lesson03, Launches, new_idea(technique(1)), "TODO 3: a kernel is launched") {
  const Measurement& run = Measurement::of();
  run.require(run.tally().launches > 0,
              Mistake("no-kernel", "step() launches no kernel",
                      "A launch reads name<<<blocks, threads_per_block>>>(arguments)."));
}

LESSON_PLAYS_LIFE(Lesson03, correctness(3))
LESSON_PLAYS_LIFE_AT_LARGE(Lesson03)
LESSON_WORKS_ON_THE_DEVICE(Lesson03, new_idea(technique(3)), usual_board)
LESSON_CLEANS_UP_AND_CHECKS_ERRORS(Lesson03, technique(1))

LESSON_ADVICE(Lesson03, Download, "generation-behind",
              "Here row() shows what was downloaded. Does the download copy from the buffer that "
              "the kernel wrote?")

}  // namespace
}  // namespace life::checks
