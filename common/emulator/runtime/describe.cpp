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
  // Timelines 1 and 2 are CUDA's own; the program's streams are numbered as it made them.
  // They start at 1, because "stream 0" is what people call the default stream.
  constexpr std::uint32_t first_created = 3;
  return fmt::format("{}{} in {}", operation.kind == OperationKind::kernel ? "kernel " : "",
                     operation.name,
                     operation.stream < first_created
                         ? "the default stream"
                         : fmt::format("your stream {}", operation.stream - first_created + 1));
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
  return fmt::format(
      "{} of {}{}",
      size == 1 ? fmt::format("byte {}", first) : fmt::format("bytes {} to {}", first, last),
      describe(allocation),
      allocation.name.empty() ? "" : ", which has " + counted(allocation.size, "byte"));
}

std::vector<Witness> story_of(const Allocation& allocation) {
  std::vector<Witness> story;
  if (!allocation.site.empty()) story.push_back({"allocated", allocation.site});
  if (!allocation.freed_at.empty()) story.push_back({"freed", allocation.freed_at});
  return story;
}

}  // namespace cuda_emulator
