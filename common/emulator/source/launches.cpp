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

bool abi::declare_kernel(KernelEntry& entry, const void* place, unsigned max_threads) {
  entry.place = place;
  entry.max_threads = max_threads;
  current_executor().kernels.push_back(&entry);
  return true;
}

namespace {

// nvcc drops a variable that is never used, so a sum beyond the limit may not be the true one.
KernelFacts facts_in(const abi::KernelEntry& entry) {
  // A static object may launch a kernel before the entry is set up.
  if (entry.place == nullptr) return {};
  return {entry.max_threads, entry.shared_bytes <= device::shared_bytes ? entry.shared_bytes : 0};
}

}  // namespace

KernelFacts SourceExecutor::facts_of(const void* kernel) {
  for (const abi::KernelEntry* entry : kernels) {
    // function_at() takes a return address, and so looks one byte back.
    if (Program::function_at(static_cast<const char*>(entry->place) + 1) == kernel)
      return facts_in(*entry);
  }
  return {};
}

int abi::max_threads_of(const void* kernel) {
  return static_cast<int>(current_executor().facts_of(kernel).max_threads);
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
      {call.name, function, facts_in(call.entry),
       [&executor, body = std::move(body)](const Launch& due) { executor.run(due, body); }},
      configuration, std::move(site));
}

}  // namespace cuda_emulator
