// What the runtime has to ask of whatever runs the program's code.
#pragma once

#include "emulator/runtime/events.hpp"
#include "emulator/trace.hpp"

namespace cuda_emulator {

// What is known of a kernel before it runs.
struct KernelFacts {
  unsigned max_threads = device::max_block_threads;
  std::size_t static_shared_bytes = 0;
  int registers = 0;  // Of each thread, if ptxas has been asked.
};

class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  virtual ThreadId running() const = 0;
  virtual Site call_stack() const = 0;
  // Ends the running launch, as a fault does on a GPU. It does not return.
  virtual void abandon_launch() = 0;
  // NVIDIA's libraries read whole tiles and ignore what lies past the data, and wait by polling.
  virtual bool is_by_a_library(const Access& /*access*/) const { return false; }
  // Alike for the lanes of a warp that are in the same round of each loop, inside the same calls.
  // Only under Options::count_sectors, and only from an executor whose lanes take turns.
  virtual std::uint64_t pass_of(ThreadId /*thread*/) const { return 0; }
  virtual KernelFacts facts_of(const void* /*kernel*/) { return {}; }
  // The __device__, __constant__ or __managed__ variable that the host names so, if it lies apart.
  virtual Allocation* variable_named(const void* /*symbol*/) { return nullptr; }
};

}  // namespace cuda_emulator
