// One run of a program: the runtime, an executor and the observers, joined together.
#include <sys/time.h>

#include <cstdio>
#include <utility>

#include "emulator/analysis/analyses.hpp"
#include "emulator/control.hpp"
#include "emulator/run/signals.hpp"
#include "emulator/runtime/runtime.hpp"
#include "emulator/source/source_executor.hpp"

namespace cuda_emulator {
namespace {

struct Run {
  Run() { runtime.connect(executor, analyses); }

  Runtime runtime;
  Analyses analyses{runtime};
  SourceExecutor executor{runtime};
};

// CUDA's API has no handle for its context, so a process has one run. It is never destroyed: a
// program's static objects may still call CUDA while the process ends.
Run* const current = new Run;

// g++ puts no hook into a loop with nothing in it, so such a loop never uses up its steps. It is
// the only way for the program's own code to spend a second without taking one.
void on_cpu_second(int /*signal*/) {
  static std::uint64_t steps_seen = 0;
  const SourceExecutor& executor = current_executor();
  if (std::exchange(steps_seen, executor.gate.steps_left) != executor.gate.steps_left) return;
  if (executor.runtime.program.interrupted_own_code()) executor.fault_endless();
}

}  // namespace

Runtime& current_runtime() { return current->runtime; }
SourceExecutor& current_executor() { return current->executor; }

void watch_for_idle_loops() {
  handle(SIGVTALRM, on_cpu_second, SA_RESTART);
  const itimerval every_second{{1, 0}, {1, 0}};
  setitimer(ITIMER_VIRTUAL, &every_second, nullptr);
}

void control::allow_steps(std::uint64_t steps) { current->executor.gate.steps_left = steps; }

// Here a kernel's printf is the host's own.
void control::silence_kernels() { std::fclose(stdout); }

std::vector<Place> control::places_of_device_code(std::uint32_t /*entry*/) { return {}; }

}  // namespace cuda_emulator
