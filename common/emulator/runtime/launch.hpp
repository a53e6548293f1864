// Checks a launch and queues it, whichever executor is to run it.
#pragma once

#include <cstddef>
#include <functional>

#include "emulator/runtime/runtime.hpp"
#include "emulator/text.hpp"

namespace cuda_emulator {

// What stands between <<< and >>>.
struct Configuration {
  Extent grid;
  Extent block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

struct Kernel {
  const char* name;
  const void* function;  // As cudaFuncSetAttribute is given it.
  unsigned max_threads;
  std::function<void(const Launch&)> run;  // Runs every block.
};

void queue_launch(Runtime& runtime, Kernel kernel, const Configuration& configuration, Site site);

}  // namespace cuda_emulator
