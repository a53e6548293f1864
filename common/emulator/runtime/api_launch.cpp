// Launching kernels, and their shared memory.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "emulated/rewritten.h"
#include "emulator/runtime/api.hpp"

using namespace cuda_emulator;

namespace {

struct Configuration {
  Extent grid;
  Extent block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

// A stack, because evaluating one launch's arguments may launch another kernel.
std::vector<Configuration>& configurations() {
  static auto& stack = *new std::vector<Configuration>;
  return stack;
}

// Every extern __shared__ array is this memory. Its size changes with each launch.
Allocation& dynamic_shared_memory() {
  static Allocation& memory = *[] {
    Allocation* made =
        machine.allocations.allocate(Space::shared, device::shared_bytes_on_request, {});
    made->name = "the extern __shared__ array";
    return made;
  }();
  return memory;
}

std::string shape(const Extent& extent) {
  return text(extent[0], " x ", extent[1], extent[2] == 1 ? "" : text(" x ", extent[2]));
}

bool fits(const Extent& extent, const Extent& limit) {
  return extent[0] <= limit[0] && extent[1] <= limit[1] && extent[2] <= limit[2];
}

std::optional<std::string> why_invalid(const Configuration& launch, unsigned max_threads,
                                       std::size_t shared_limit) {
  const std::string asked =
      text("It asks for ", shape(launch.grid), " blocks of ", shape(launch.block), " threads. ");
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
    return text(asked, "The kernel's __launch_bounds__ allow ", max_threads, ".");
  }
  if (launch.shared_bytes > shared_limit) {
    return text("It asks for ", launch.shared_bytes, " bytes of shared memory; the limit is ",
                shared_limit, ".");
  }
  return std::nullopt;
}

// What the host wrote into managed memory reaches the device without a copy.
void note_managed_uploads() {
  for (Allocation* allocation : machine.allocations.managed()) {
    if (std::exchange(allocation->host_wrote, false)) {
      note_upload(allocation->bytes, allocation->size);
    }
  }
}

}  // namespace

void cuda_emulator::abi::configure(dim3 grid, dim3 block, std::size_t shared_bytes,
                                   cudaStream_t stream) {
  if (machine.grid.thread() != nullptr) {
    machine.fault_here(cudaErrorNotSupported, "unsupported", "A launch from inside a kernel",
                       "launches one", "The emulator does not support dynamic parallelism.");
  }
  configurations().push_back(
      {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, stream});
}

void cuda_emulator::abi::launch(const KernelCall& call) {
  // The first frames are the kernel's own host-side function.
  Site site = call_site();
  const auto own = std::find(site.begin(), site.end(), machine.program.offset_of(call.address));
  if (own != site.end()) site.erase(site.begin(), own + 1);
  if (configurations().empty()) {
    machine.end_process(
        {"kernel-called-without-launch",
         Severity::fault,
         text("Kernel ", call.name, " is called like a function"),
         {{"called", site}},
         "A kernel is started with name<<<blocks, threads_per_block>>>(arguments)."});
  }
  const Configuration configuration = configurations().back();
  configurations().pop_back();
  if (!enter_call()) {
    machine.status();
    return;
  }
  const std::string name = text("The launch of ", call.name);
  const auto refuse = [&](cudaError_t error, const char* cause, std::string explanation) {
    machine.refuse(error, cause, name, std::move(explanation), site);
  };

  Stream* stream = machine.streams.find(configuration.stream);
  if (stream == nullptr) {
    return refuse(cudaErrorInvalidResourceHandle, "invalid-handle",
                  "Its stream was never created, or has been destroyed.");
  }
  Launch launch;
  launch.shared_limit = device::shared_bytes;
  if (!machine.shared_limits.empty()) {
    const auto raised = machine.shared_limits.find(Program::function_at(call.address));
    if (raised != machine.shared_limits.end()) launch.shared_limit = raised->second;
  }
  if (auto reason = why_invalid(configuration, call.max_threads, launch.shared_limit)) {
    return refuse(cudaErrorInvalidValue, "invalid-launch", *reason);
  }
  if (machine.options.failing_launch >= 0 && machine.options.failing_launch-- == 0) {
    machine.trace.failure_injected = true;
    machine.last_error = cudaErrorLaunchOutOfResources;
    return;
  }
  if (launch.shared_limit != device::shared_bytes) {
    launch.shared_limit = device::shared_bytes_on_request;  // Static variables come on top.
  }

  const auto* arguments = static_cast<const std::uint8_t*>(call.body);
  launch.arguments.assign(arguments, arguments + call.body_size);
  launch.run = call.run;
  launch.shared_bytes = configuration.shared_bytes;
  Operation operation;
  operation.name = call.name;
  operation.site = std::move(site);
  operation.grid = configuration.grid;
  operation.block = configuration.block;
  note_managed_uploads();
  const bool skipped = machine.options.kernels_to_run == 0;
  if (machine.options.kernels_to_run > 0) --machine.options.kernels_to_run;
  machine.streams.issue(*stream, std::move(operation), [=, launch = std::move(launch)](Work& work) {
    if (skipped) return;
    dynamic_shared_memory().size = launch.shared_bytes;
    machine.grid.run(work, launch);
  });
}

bool cuda_emulator::abi::declare_shared(const volatile void* address, std::size_t bytes,
                                        const char* name) {
  if (!machine.instrumented) return true;
  Allocation* variable = machine.allocations.find(address);
  if (variable == nullptr) {
    variable = &machine.allocations.adopt(Space::shared, address, bytes, shared_margin, name);
  }
  if (machine.grid.thread() != nullptr) machine.monitor.claim_shared(*variable);
  return true;
}

void* cuda_emulator::abi::dynamic_shared(const char* name) {
  Allocation& memory = dynamic_shared_memory();
  if (machine.instrumented && machine.grid.thread() != nullptr &&
      memory.block_stamp != machine.grid.block_stamp()) {
    memory.name = name;
    machine.monitor.claim_shared(memory);
  }
  return memory.bytes;
}

void cuda_emulator::abi::trap() {
  machine.kernel_thread("__trap()");
  machine.fault_here(cudaErrorLaunchFailure, "assertion-failed", "A kernel stops itself",
                     "calls __trap()", "");
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return machine.status();
  if (value < 0 || static_cast<std::size_t>(value) > device::shared_bytes_on_request) {
    return refuse_argument("cudaFuncSetAttribute",
                           text("This device gives a block at most ",
                                device::shared_bytes_on_request, " bytes of shared memory."));
  }
  machine.shared_limits[kernel] = value;
  return machine.status();
}

// Registers and static shared memory, which only nvcc knows, are taken not to be the limit.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* /*kernel*/,
                                                          int block_size, size_t shared_bytes) {
  if (block_size < 1) {
    return refuse_argument("cudaOccupancyMaxActiveBlocksPerMultiprocessor",
                           "A block needs a thread.");
  }
  const int warps = (block_size + device::warp_size - 1) / device::warp_size;
  const auto by_shared = device::shared_bytes_on_request / std::max<std::size_t>(shared_bytes, 1);
  *blocks = std::min({device::max_multiprocessor_blocks, static_cast<int>(by_shared),
                      device::max_multiprocessor_threads / device::warp_size / warps});
  return machine.status();
}
