// Checks a launch and queues it, whichever executor is to run it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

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
  KernelFacts facts;
  std::function<void(const Launch&)> run;  // Runs every block.
};

cudaError_t queue_launch(Runtime& runtime, Kernel kernel, const Configuration& configuration,
                         Site site);

// How many blocks one multiprocessor holds at a time.
int resident_blocks(const device::Model& model, const KernelFacts& kernel, std::size_t threads,
                    std::size_t dynamic_shared_bytes);

std::optional<std::string> why_invalid(const Configuration& launch, unsigned max_threads,
                                       std::size_t shared_limit);

}  // namespace cuda_emulator
