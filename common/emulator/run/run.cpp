// One run of a program: the runtime, an executor and the observers, joined together.
#include "emulator/analysis/analyses.hpp"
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

}  // namespace

Runtime& current_runtime() { return current->runtime; }
SourceExecutor& current_executor() { return current->executor; }

}  // namespace cuda_emulator
