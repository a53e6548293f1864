// One run of a program that nvcc compiled: the runtime, the executor and the observers, joined.
#include "emulator/analysis/analyses.hpp"
#include "emulator/control.hpp"
#include "emulator/profiling.hpp"
#include "emulator/ptx/ptx_executor.hpp"
#include "emulator/run/signals.hpp"

namespace cuda_emulator {
namespace {

struct Run {
  Run() { runtime.connect(executor, analyses); }

  Runtime runtime{ptx::model};
  Analyses analyses{runtime};
  ptx::PtxExecutor executor{runtime};
};

// It is never destroyed: a program's static objects may still call CUDA while the process ends.
Run& current() {
  static Run* const run = new Run;
  return *run;
}

}  // namespace

Runtime& current_runtime() { return current().runtime; }
ptx::PtxExecutor& ptx::current_ptx_executor() { return current().executor; }

void watch_for_idle_loops() {}

void control::allow_steps(std::uint64_t steps) { current().executor.limits.steps = steps; }

void control::silence_kernels() { current().executor.limits.may_print = false; }

std::vector<Place> control::places_of_device_code(std::uint32_t entry) {
  return current().executor.library.sites.places_of(entry);
}

Runtime& control::start_profile(Observer& observer, Sampler& sampler,
                                std::map<std::string, int> registers) {
  Run& run = current();
  run.analyses.add_guest(observer);
  run.executor.sampler = &sampler;
  run.executor.registers = std::move(registers);
  run.executor.library.marks_stretches = true;
  return run.runtime;
}

const std::vector<PtxStatement>& control::statements() {
  return current().executor.library.statements;
}

}  // namespace cuda_emulator
