// The entry points that set things up: diagnosis, a program's variables, and its launches.
#include <algorithm>
#include <utility>

#include "emulated/rewritten.h"
#include "emulator/format.hpp"
#include "emulator/source/source_executor.hpp"

namespace cuda_emulator {

abi::Gate* abi::open_gate() {
  SourceExecutor& executor = current_executor();
  executor.runtime.start_diagnosing();
  return &executor.gate;
}

bool abi::declare_symbol(const volatile void* address, std::size_t bytes, const char* name,
                         SymbolKind kind) {
  Space space = Space::device;
  if (kind == SymbolKind::constant) space = Space::constant;
  if (kind == SymbolKind::managed) space = Space::managed;
  Runtime& runtime = current_runtime();
  runtime.allocations.adopt(space, address, bytes, 0, name);
  runtime.note_peak();
  return true;
}

void abi::configure(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  SourceExecutor& executor = current_executor();
  if (!executor.running().is_host()) {
    executor.runtime.findings.fault(cudaErrorNotSupported,
                                    {"unsupported", "A launch from inside a kernel", "launches one",
                                     "The emulator does not support dynamic parallelism."});
  }
  executor.configurations.push_back(
      {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, stream});
}

void abi::launch(const KernelCall& call) {
  SourceExecutor& executor = current_executor();
  Runtime& runtime = executor.runtime;
  // The first frames are the kernel's own host-side function.
  Site site = runtime.call_site();
  const auto own = std::find(site.begin(), site.end(), runtime.program.offset_of(call.address));
  if (own != site.end()) site.erase(site.begin(), own + 1);
  if (executor.configurations.empty()) {
    runtime.findings.end_process(
        Diagnosis{"kernel-called-without-launch",
                  Severity::fault,
                  fmt::format("Kernel {} is called like a function", call.name),
                  {{"called", site}},
                  "A kernel is started with name<<<blocks, threads_per_block>>>(arguments)."});
  }
  const Configuration configuration = executor.configurations.back();
  executor.configurations.pop_back();

  const auto* arguments = static_cast<const std::uint8_t*>(call.body);
  KernelBody body{call.run, {arguments, arguments + call.body_size}};
  // The search is slow, and few programs set a kernel's attributes.
  const void* function =
      runtime.shared_limits.empty() ? nullptr : Program::function_at(call.address);
  queue_launch(
      runtime,
      {call.name,
       function,
       {call.max_threads},
       [&executor, body = std::move(body)](const Launch& due) { executor.run(due, body); }},
      configuration, std::move(site));
}

}  // namespace cuda_emulator
