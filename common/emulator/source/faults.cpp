// What the source executor finds by itself, because it cannot go on or only g++ can see it.
#include "emulator/format.hpp"
#include "emulator/runtime/describe.hpp"
#include "emulator/source/source_executor.hpp"

namespace cuda_emulator {

void SourceExecutor::fault_deadlock() {
  std::vector<Witness> witnesses;
  for (const Thread& thread : threads()) {
    if (thread.state == Thread::State::finished || witnesses.size() == 2) continue;
    if (witnesses.empty() || witnesses.front().site.front() != thread.waiting_at) {
      const bool at_barrier = thread.state == Thread::State::at_barrier;
      witnesses.push_back({describe(thread.id) + (at_barrier ? " waits" : " waits for its warp"),
                           {thread.waiting_at}});
    }
  }
  runtime.findings.stop_device(cudaErrorLaunchFailure, barrier_divergence(block_, witnesses));
}

void SourceExecutor::fault_endless() const {
  runtime.findings.end_process(
      Incident{"endless-loop", "This code does not end", "is still running",
               "It has run far more steps than the task needs. Check that each loop's counter "
               "moves towards its limit."});
}

void SourceExecutor::fault_waiting_for_later_block() const {
  runtime.findings.fault(cudaErrorNotSupported, unsupported("a block that waits for a later one"));
}

// C++ leaves it undefined. A GPU saturates, and the host's processor would give something else.
void abi::on_conversion_overflow() {
  const SourceExecutor& executor = current_executor();
  if (executor.running().is_host()) return;
  executor.runtime.findings.fault(cudaErrorNotSupported,
                                  unsupported("a cast of a float that its new type cannot hold"));
}

void SourceExecutor::fault_outside_kernel(const char* what) const {
  runtime.findings.fault(cudaErrorLaunchFailure, {"device-function-on-host",
                                                  fmt::format("{} is used outside a kernel", what),
                                                  "calls it", "Only device code may use it."});
}

void SourceExecutor::fault_warp_operation() const {
  runtime.findings.fault(cudaErrorLaunchFailure,
                         {"invalid-warp-operation", "Invalid warp operation",
                          fmt::format("is lane {} and calls it", running().lane()),
                          "The mask must include the calling lane, and a width must be a power of "
                          "two up to 32."});
}

void abi::trap() {
  SourceExecutor& executor = current_executor();
  executor.kernel_thread("__trap()");
  executor.runtime.findings.fault(cudaErrorLaunchFailure,
                                  {"assertion-failed", "A kernel stops itself", "calls __trap()"});
}

void abi::on_index_outside(const char* array_type, std::int32_t index) {
  Findings& findings = current_runtime().findings;
  if (!findings.is_new("index-outside-array")) return;
  findings.suspect({"index-outside-array", "Index outside an array",
                    fmt::format("uses index {} in an array of type {}", index, array_type),
                    "An array of n elements has the indices 0 to n - 1."});
}

}  // namespace cuda_emulator
