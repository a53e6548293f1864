// Launching kernels, and what a program may ask about one.
#include <algorithm>
#include <optional>
#include <utility>

#include "emulator/runtime/call.hpp"
#include "emulator/runtime/launch.hpp"

using namespace cuda_emulator;

namespace {

std::string shape(const Extent& extent) {
  return extent[2] == 1 ? fmt::format("{} x {}", extent[0], extent[1])
                        : fmt::format("{} x {} x {}", extent[0], extent[1], extent[2]);
}

bool fits(const Extent& extent, const Extent& limit) {
  return extent[0] <= limit[0] && extent[1] <= limit[1] && extent[2] <= limit[2];
}

// What the host wrote into managed memory reaches the device without a copy.
void note_managed_uploads(const Runtime& runtime) {
  for (Allocation* allocation : runtime.allocations.managed()) {
    if (std::exchange(allocation->host_wrote, false) && runtime.is_diagnosing()) {
      runtime.observer().on_upload(allocation->bytes, allocation->size);
    }
  }
}

cudaError_t queue_in(const Call& call, Stream& stream, Kernel kernel,
                     const Configuration& configuration, Site site) {
  Runtime& runtime = call.runtime;
  const auto raised = runtime.shared_limits.find(kernel.function);
  const bool is_raised = raised != runtime.shared_limits.end();
  const std::size_t dynamic_limit =
      is_raised ? raised->second : device::shared_bytes - kernel.facts.static_shared_bytes;
  if (const auto reason = why_invalid(configuration, kernel.facts.max_threads, dynamic_limit)) {
    runtime.unnoticed_failure = site;
    return call.refuse(cudaErrorInvalidValue, "invalid-launch", *reason, site);
  }
  if (stream.capture.graph != nullptr) {
    return stream.capture.record(Node::Kind::kernel, [=, &runtime](cudaStream_t later) {
      Configuration moved = configuration;
      moved.stream = later;
      return queue_launch(runtime, kernel, moved, site);
    });
  }
  Options& options = runtime.options;
  if (options.failing_launch >= 0 && options.failing_launch-- == 0) {
    runtime.trace.failure_injected = true;
    return Runtime::last_error = cudaErrorLaunchOutOfResources;
  }
  // Static variables come on top of what was asked for.
  const std::size_t limit =
      is_raised ? runtime.model.shared_bytes_on_request : device::shared_bytes;

  Operation operation;
  operation.name = kernel.name;
  operation.site = std::move(site);
  operation.grid = configuration.grid;
  operation.block = configuration.block;
  note_managed_uploads(runtime);
  const bool skipped = options.kernels_to_run == 0;
  if (options.kernels_to_run > 0) --options.kernels_to_run;
  runtime.streams.issue(stream, std::move(operation),
                        [=, &runtime, run = std::move(kernel.run)](Work& work) {
                          if (skipped || !runtime.findings.device_works()) return;
                          const Launch launch{work, configuration.shared_bytes, limit};
                          runtime.dynamic_shared_memory().size = launch.shared_bytes;
                          runtime.observer().on_launch(launch);
                          run(launch);
                        });
  return cudaSuccess;
}

}  // namespace

std::optional<std::string> cuda_emulator::why_invalid(const Configuration& launch,
                                                      unsigned max_threads,
                                                      std::size_t shared_limit) {
  const std::string asked =
      fmt::format("It asks for {} blocks of {} threads. ", shape(launch.grid), shape(launch.block));
  if (volume(launch.grid) == 0 || volume(launch.block) == 0) {
    return asked +
           "No dimension may be 0: round a count of blocks up, and skip a launch that has no work.";
  }
  if (!fits(launch.block, device::max_block) || volume(launch.block) > device::max_block_threads) {
    return asked +
           "A block has at most 1024 threads (and 64 along z), whatever the size of the data. The "
           "order is <<<blocks, threads_per_block>>>.";
  }
  if (!fits(launch.grid, device::max_grid)) {
    return asked + "A grid has at most 65535 blocks along y and along z.";
  }
  if (volume(launch.block) > max_threads) {
    return fmt::format("{}The kernel's __launch_bounds__ allow {}.", asked, max_threads);
  }
  if (launch.shared_bytes > shared_limit) {
    return fmt::format("It asks for {} bytes of shared memory; the limit is {}.",
                       launch.shared_bytes, shared_limit);
  }
  return std::nullopt;
}

cudaError_t cuda_emulator::queue_launch(Runtime& runtime, Kernel kernel,
                                        const Configuration& configuration, Site site) {
  const std::string name = fmt::format("The launch of {}", kernel.name);
  const Call call{runtime, name};
  if (call.enter() && runtime.streams.find(configuration.stream) == nullptr) {
    return call.refuse(cudaErrorInvalidResourceHandle, "invalid-handle",
                       "Its stream was never created, or has been destroyed.", site);
  }
  return call.with_stream(configuration.stream, [&](Stream& stream) {
    return queue_in(call, stream, std::move(kernel), configuration, std::move(site));
  });
}

int cuda_emulator::resident_blocks(const device::Model& model, const KernelFacts& kernel,
                                   std::size_t threads, std::size_t dynamic_shared_bytes) {
  const device::Multiprocessors& each = model.multiprocessors;
  const auto warps = static_cast<int>((threads + device::warp_size - 1) / device::warp_size);
  const std::size_t shared_bytes = kernel.static_shared_bytes + dynamic_shared_bytes;
  const auto by_shared = each.shared_bytes / std::max<std::size_t>(shared_bytes, 1);
  // Each of four schedulers has a quarter of the registers, and gives a thread 8 at a time.
  const int of_a_warp = std::max((kernel.registers + 7) / 8 * 8, 8) * device::warp_size;
  const int by_registers = device::multiprocessor_registers / 4 / of_a_warp * 4 / warps;
  return std::min({each.blocks, static_cast<int>(by_shared), by_registers,
                   each.threads / device::warp_size / warps});
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  const Call call = current_call("cudaFuncSetAttribute");
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return call.status();
  const std::size_t most = call.runtime.model.shared_bytes_on_request;
  if (value < 0 || value + call.runtime.executor().facts_of(kernel).static_shared_bytes > most) {
    return call.refuse_argument(
        fmt::format("This device gives a block at most {} bytes of shared memory.", most));
  }
  call.runtime.shared_limits[kernel] = value;
  return call.status();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int block_size, size_t shared_bytes) {
  const Call call = current_call("cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  if (block_size < 1) return call.refuse_argument("A block needs a thread.");
  const KernelFacts facts = call.runtime.executor().facts_of(kernel);
  *blocks = resident_blocks(call.runtime.model, facts, block_size, shared_bytes);
  return call.status();
}
