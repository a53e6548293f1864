#include "emulator/runtime/describe.hpp"

#include "emulator/format.hpp"
#include "emulator/runtime/allocations.hpp"
#include "emulator/runtime/streams.hpp"
#include "emulator/text.hpp"

namespace cuda_emulator {

std::string describe(const Block& block) {
  const Operation& kernel = block.launch->work.operation;
  return fmt::format("kernel {}, block {}", kernel.name, coordinates(block.index, kernel.grid));
}

std::string describe(ThreadId thread) {
  if (thread.is_host()) return "the host";
  return "thread " + coordinates(thread.in_block, thread.block->launch->work.operation.block);
}

std::string describe(const Operation& operation) {
  if (operation.is_message()) return operation.name;
  return fmt::format("{}{} in {}", operation.kind == OperationKind::kernel ? "kernel " : "",
                     operation.name, operation.stream_name);
}

std::string describe(const Allocation& allocation) {
  if (!allocation.name.empty()) return allocation.name;
  const char* kind = "host";
  if (allocation.space == Space::device) kind = "device";
  if (allocation.space == Space::pinned) kind = "pinned";
  if (allocation.space == Space::managed) kind = "managed";
  return fmt::format("a {} allocation of {}", kind, counted(allocation.size, "byte"));
}

std::string describe_part(const Allocation& allocation, std::uintptr_t address, std::size_t size) {
  const auto first = static_cast<std::ptrdiff_t>(allocation.offset_of(address));
  const auto last = first + static_cast<std::ptrdiff_t>(size) - 1;
  const auto element_bytes = static_cast<std::ptrdiff_t>(allocation.element_bytes);
  if (element_bytes != 0 && first % element_bytes == 0 && size <= allocation.element_bytes) {
    const std::ptrdiff_t element = first / element_bytes;
    const std::size_t count = allocation.size / allocation.element_bytes;
    const auto columns = static_cast<std::ptrdiff_t>(allocation.columns);
    if (columns == 0) {
      return fmt::format("{}[{}], of {}", allocation.name, element, counted(count, "element"));
    }
    // Just before the array, it is likelier that the column is negative than the row.
    const std::ptrdiff_t row = (element - (element < 0 ? columns / 2 : 0)) / columns;
    return fmt::format("row {}, column {} of {}, which has {} of {}", row, element - row * columns,
                       allocation.name, counted(count / allocation.columns, "row"), columns);
  }
  return fmt::format(
      "{} of {}{}",
      size == 1 ? fmt::format("byte {}", first) : fmt::format("bytes {} to {}", first, last),
      describe(allocation),
      allocation.name.empty() ? "" : ", which has " + counted(allocation.size, "byte"));
}

Site site_in(const Operation& kernel, std::uint32_t instruction) {
  Site site{instruction};
  if (instruction >= device_code) site.insert(site.end(), kernel.site.begin(), kernel.site.end());
  return site;
}

Scene scene_of(const Access& access, const Allocation& allocation) {
  Scene scene{describe(allocation), allocation.size,
              static_cast<std::int64_t>(allocation.offset_of(access.address)), access.size};
  if (const Block* block = access.thread.block) {
    scene.grid = block->launch->work.operation.grid;
    scene.block = block->launch->work.operation.block;
    scene.actors = {{block->index, access.thread.in_block, access.use != Use::read}};
  }
  return scene;
}

std::vector<Witness> story_of(const Allocation& allocation) {
  std::vector<Witness> story;
  if (!allocation.site.empty()) story.push_back({"allocated", allocation.site});
  if (!allocation.freed_at.empty()) story.push_back({"freed", allocation.freed_at});
  return story;
}

Diagnosis barrier_divergence(const Block& block, std::vector<Witness> waiting) {
  return {"barrier-divergence", Severity::fault,
          "Threads wait for each other in different places, " + describe(block), std::move(waiting),
          "Every thread of a block must reach the same __syncthreads(), and every lane named in a "
          "mask the same warp operation. On a GPU this may hang, or carry on with the wrong data."};
}

Incident wrong_free(const Allocation& allocation, const char* how) {
  const char* advice = "This pointer is not the one that the allocation returned.";
  if (allocation.is_on_device()) advice = "Device memory is released with cudaFree.";
  if (allocation.space == Space::pinned) advice = "Pinned memory is released with cudaFreeHost.";
  if (allocation.freed) advice = "It has been freed already. Each allocation has one owner.";
  return {"wrong-free", "Memory is released the wrong way",
          fmt::format("calls {} on {}", how, describe(allocation)), advice, story_of(allocation)};
}

Incident unsupported(const std::string& what) {
  return {"unsupported", "The emulator does not support " + what, "needs it",
          "This says nothing against the program, which may well run on a GPU."};
}

}  // namespace cuda_emulator
