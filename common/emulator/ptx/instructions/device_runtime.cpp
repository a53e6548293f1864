// The part of CUDA's runtime that device code may call: dynamic parallelism, and graphs'
// conditions.
//
// A kernel cannot wait for what it launches. So children run after their parent, one after another,
// which every kind of stream allows.
#include <cstring>
#include <map>

#include "emulator/ptx/instructions/services.hpp"
#include "emulator/runtime/describe.hpp"
#include "emulator/runtime/launch.hpp"

namespace cuda_emulator::ptx {
namespace {

constexpr U64 tail_launch_stream = 3;

Extent extent_in(const U64* words) {
  Extent extent;
  std::memcpy(extent.data(), words, sizeof extent);
  return extent;
}

[[noreturn]] void fault_launch(Warp& warp, unsigned lane, const std::string& reason) {
  warp.fault(1U << lane, cudaErrorLaunchFailure,
             {"invalid-launch", "A kernel's own launch fails", "makes it", reason});
}

// Takes the kernel, the grid, the block and the shared bytes. The thread then stores the arguments.
U64 prepare_launch(Warp& warp, unsigned lane, const ServiceArguments& arguments) {
  Grid& grid = *warp.block.grid;
  const Code* kernel = grid.image.function_at(arguments[0]);
  if (kernel == nullptr || !kernel->function->is_kernel) {
    fault_launch(warp, lane, "What it launches is no __global__ function.");
  }
  const Configuration shape{extent_in(&arguments[1]), extent_in(&arguments[3]), arguments[5],
                            nullptr};
  const U64 most = kernel->function->max_threads;
  if (const auto reason =
          why_invalid(shape, most != 0 ? most : device::max_block_threads, device::shared_bytes)) {
    fault_launch(warp, lane, *reason);
  }
  const std::lock_guard held(grid.lock);
  const Site site = site_in(grid.operation(), warp.site());
  Allocation* buffer = grid.runtime.allocations.allocate(
      Space::device, rounded_up(kernel->argument_bytes + 1, 16), site);
  if (buffer == nullptr) throw std::bad_alloc();
  grid.unlaunched[address_of(buffer->bytes)] = {.kernel = kernel, .shape = shape, .site = site};
  return address_of(buffer->bytes);
}

void queue(Grid& grid, Child child, U64 stream) {
  (stream == tail_launch_stream ? grid.last_children : grid.children).push_back(std::move(child));
}

U64 launch_child(Warp& warp, unsigned lane, const ServiceArguments& arguments) {
  Grid& grid = *warp.block.grid;
  std::unique_lock held(grid.lock);
  auto prepared = grid.unlaunched.extract(arguments[0]);
  if (prepared.empty()) {
    held.unlock();
    fault_launch(warp, lane, "Its buffer of arguments is not one that this kernel was given.");
  }
  Allocation& buffer = *grid.runtime.allocations.find(arguments[0]);
  prepared.mapped().arguments.assign(buffer.bytes, buffer.bytes + buffer.size);
  grid.runtime.allocations.release(buffer, {});
  queue(grid, std::move(prepared.mapped()), arguments[1]);
  return cudaSuccess;
}

// Takes the target, the source, the size, the direction and the stream.
U64 copy_later(Warp& warp, unsigned lane, const ServiceArguments& arguments) {
  Grid& grid = *warp.block.grid;
  std::unique_lock held(grid.lock);
  for (const U64 address : {arguments[0], arguments[1]}) {
    const Allocation* memory = grid.runtime.allocations.find(address);
    if (memory != nullptr && !memory->freed && memory->holds(address, arguments[2])) continue;
    held.unlock();
    warp.fault(1U << lane, cudaErrorIllegalAddress,
               {"out-of-bounds", "Out of bounds", "copies bytes that lie in no allocation"});
  }
  queue(grid, {.to = arguments[0], .from = arguments[1], .bytes = arguments[2]}, arguments[4]);
  return cudaSuccess;
}

U64 create_handle(Warp& warp, unsigned lane, const ServiceArguments& arguments) {
  constexpr U64 handle = 0x100;
  store_result(warp, lane, arguments[0], handle);
  return cudaSuccess;
}

U64 succeed(Warp& /*warp*/, unsigned /*lane*/, const ServiceArguments& /*arguments*/) {
  return cudaSuccess;
}

U64 set_condition(Warp& warp, unsigned lane, const ServiceArguments& arguments) {
  auto& conditions = warp.block.grid->image.library.conditions;
  const auto found = conditions.find(arguments[0]);
  if (found == conditions.end()) {
    warp.fault(1U << lane, cudaErrorLaunchFailure,
               {"invalid-handle", "A kernel sets a condition that does not exist", "sets it"});
  }
  found->second = static_cast<unsigned>(arguments[1]);
  return 0;
}

}  // namespace

Service find_runtime_service(std::string_view name) {
  // A call that fails is a fault here, so there is never an error to ask for.
  static const std::map<std::string_view, Service> services{
      {"__cudaCDP2GetParameterBufferV2", prepare_launch},
      {"__cudaCDP2LaunchDeviceV2", launch_child},
      {"__cudaCDP2MemcpyAsync", copy_later},
      {"__cudaCDP2StreamCreateWithFlags", create_handle},
      {"__cudaCDP2EventCreateWithFlags", create_handle},
      {"__cudaCDP2StreamDestroy", succeed},
      {"__cudaCDP2EventDestroy", succeed},
      {"__cudaCDP2EventRecord", succeed},
      {"__cudaCDP2StreamWaitEvent", succeed},
      {"__cudaCDP2GetLastError", succeed},
      {"__cudaCDP2PeekAtLastError", succeed},
      {"cudaGraphSetConditional", set_condition}};
  const auto found = services.find(name);
  return found == services.end() ? nullptr : found->second;
}

}  // namespace cuda_emulator::ptx
