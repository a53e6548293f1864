#include "emulator/runtime/memory.hpp"

#include <cstring>
#include <vector>

namespace cuda_emulator {

void Memory::announce_for(const char* purpose, const void* address, std::size_t size, Use use) {
  observer_->on_stores_done();
  announce({.address = address_of(address), .size = size, .use = use, .purpose = purpose});
}

void Memory::copy(const Work* work, void* to, const void* from, std::size_t size,
                  std::uint32_t instruction) {
  if (size == 0) return;
  if (!allocations_.tracks_bounds()) {
    std::memmove(to, from, size);
    return;
  }
  Allocation* const source = allocations_.find(from);
  Allocation* const target = allocations_.find(to);
  observer_->on_stores_done();
  observer_->on_copy({work, instruction, address_of(from), address_of(to), size, source, target});
  if (work != nullptr && !findings_.device_works()) return;

  std::vector<AddressRange> unwritten;  // From the start of the copy.
  if (source != nullptr && source->may_be_unwritten() && target != nullptr &&
      !target->written.empty()) {
    const std::size_t offset = source->offset_of(address_of(from));
    const bool has_gaps = std::memchr(&source->written[offset], 0, size) != nullptr;
    for (std::size_t i = 0; has_gaps && i < size; ++i) {
      if (!allocations_.is_unwritten(*source, offset + i)) continue;
      if (unwritten.empty() || unwritten.back().end() != i) unwritten.push_back({i, 0});
      ++unwritten.back().size;
    }
  }
  std::memmove(to, from, size);
  if (target == nullptr) return;
  const std::size_t offset = target->offset_of(address_of(to));
  target->host_wrote |= work == nullptr;
  target->mark_written(offset, size);
  for (const AddressRange& gap : unwritten) {
    allocations_.fill_with_junk(*target, offset + gap.begin, gap.size);
  }
}

void Memory::fill(const Work& work, void* to, int value, std::size_t size) {
  if (!allocations_.tracks_bounds()) {
    std::memset(to, value, size);
    return;
  }
  const std::vector<std::uint8_t> values(size, value);
  copy(&work, to, values.data(), size);
}

}  // namespace cuda_emulator
