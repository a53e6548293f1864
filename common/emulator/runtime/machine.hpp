// The whole emulated machine. A process has one, as it has one CUDA runtime.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "emulated/runtime_types.h"
#include "emulator/runtime/allocations.hpp"
#include "emulator/runtime/counter.hpp"
#include "emulator/runtime/grid.hpp"
#include "emulator/runtime/monitor.hpp"
#include "emulator/runtime/program.hpp"
#include "emulator/runtime/streams.hpp"
#include "emulator/trace.hpp"

namespace cuda_emulator {

class Machine {
 public:
  Program program;
  Allocations allocations;
  Streams streams;
  Grid grid;
  Monitor monitor;
  Counter counter;

  Options options;
  Trace trace;
  bool instrumented = false;
  std::uint64_t steps_left = std::numeric_limits<std::uint64_t>::max();
  std::function<void()> last_words;

  cudaError_t last_error = cudaSuccess;
  cudaError_t sticky_error = cudaSuccess;
  std::map<const void*, std::size_t> shared_limits;  // Of the kernels that asked for more.

  bool is_healthy() const { return sticky_error == cudaSuccess; }

  // Only the first diagnosis of each cause is kept, so ask before spending time on the words.
  bool is_new(std::string_view cause) const { return !causes_.contains(cause); }
  void diagnose(Diagnosis diagnosis);

  // What a runtime call returns when nothing is wrong with the call itself.
  cudaError_t status() { return is_healthy() ? cudaSuccess : last_error = sticky_error; }
  // Makes a runtime call fail, and says why. `call` is its name.
  cudaError_t refuse(cudaError_t error, const char* cause, std::string_view call,
                     std::string explanation, const Site& site = {});

  // The device stops for good, and every later call returns `error`.
  void device_fault(cudaError_t error, Diagnosis diagnosis);
  // Stops whoever is running, a kernel's thread or the host. `deed` completes "thread 3 ...".
  [[noreturn]] void fault_here(cudaError_t error, const char* cause, const std::string& headline,
                               const std::string& deed, std::string explanation,
                               std::vector<Witness> others = {});
  // Records what the running code did, with no way to tell yet whether it matters.
  void suspect_here(const char* cause, const std::string& headline, const std::string& deed,
                    std::string explanation, std::vector<Witness> others = {});
  [[noreturn]] void out_of_steps();
  [[noreturn]] void end_process(Diagnosis diagnosis);

  // The running thread, for `what`, which only a kernel may call.
  Thread& kernel_thread(const char* what);
  Diagnosis describe_here(const char* cause, Severity severity, const std::string& headline,
                          const std::string& deed, std::string explanation,
                          std::vector<Witness> others = {}) const;

 private:
  std::set<std::string, std::less<>> causes_;
};

// Never destroyed: a program's static objects may still call CUDA while the process ends.
extern Machine& machine;

}  // namespace cuda_emulator
