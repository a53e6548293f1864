#include "emulator/runtime/monitor.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "emulator/runtime/machine.hpp"
#include "emulator/runtime/memory_rules.hpp"
#include "emulator/text.hpp"

namespace cuda_emulator {
namespace {

constexpr std::uint16_t unwritten_value = 256;

Access make_access(std::uint32_t actor, std::uint32_t address, Use use) {
  Access access;
  access.actor = actor;
  access.address = address;
  access.is_write = use != Use::read ? 1 : 0;
  access.is_atomic = use == Use::atomic ? 1 : 0;
  return access;
}

}  // namespace

// Says whether an earlier access is certain to be over before a given one begins.
class Monitor::Ordering {
 public:
  Ordering(const Access& access, Space space)
      : access_(access),
        is_shared_(space == Space::shared),
        clock_(access.is_host() ? machine.streams.host_clock()
                                : machine.streams.work(access.actor).after) {}

  bool operator()(const Access& earlier) const {
    if (earlier.actor == access_.actor) return is_ordered_within(earlier);
    if (is_shared_) return true;  // That was another launch's memory at the same address.
    if (earlier.is_host()) return clock_.at(0) >= (earlier.actor & ~Access::by_host);
    if (earlier.actor != last_actor_) {
      const Operation& operation = machine.streams.work(earlier.actor).operation;
      last_actor_ = earlier.actor;
      last_answer_ = clock_.at(operation.stream) >= operation.position;
    }
    return last_answer_ || (earlier.is_atomic && access_.is_atomic);
  }

 private:
  bool is_ordered_within(const Access& earlier) const {
    const Grid& grid = machine.grid;
    return grid.thread() == nullptr || (earlier.is_atomic && access_.is_atomic) ||
           grid.is_ordered(earlier.thread, earlier.phase) ||
           (is_shared_ && !grid.in_this_block(earlier.thread));
  }

  Access access_;
  bool is_shared_;
  const Clock& clock_;
  mutable std::uint32_t last_actor_ = 0;
  mutable bool last_answer_ = false;
};

Access Monitor::host_access(std::uint32_t address, Use use) const {
  return make_access(Access::by_host | machine.streams.host_clock().at(0), address, use);
}

void Monitor::access(std::uintptr_t address, std::size_t size, Use use, const void* return_address,
                     bool must_be_aligned) {
  const std::uint32_t instruction = machine.program.offset_of(return_address);
  Thread* thread = machine.grid.thread();
  if (thread == nullptr) {
    if (Allocation* allocation = check_host_access(address, size, use)) {
      record(*allocation, address, size, host_access(instruction, use));
    }
    return;
  }

  Allocation* allocation = check_kernel_access(address, size, use, must_be_aligned);
  Access access = make_access(machine.grid.work().number, instruction, use);
  access.thread = thread->in_grid;
  access.phase = machine.grid.phase();
  if (allocation == nullptr) {
    if (!machine.program.is_read_only(address)) {
      machine.counter.count_access(*thread, Space::pinned, address, size, access);
    }
    return;
  }
  machine.counter.count_access(*thread, allocation->space, address, size, access);
  if (allocation->space == Space::shared) {
    claim_shared(*allocation);
    if (use == Use::read && allocation->history) {
      const Access& writer = allocation->history->last_write(allocation->offset_of(address));
      if (writer && writer.thread != access.thread) {
        ++machine.grid.work().operation.counts.shared_loads_from_others;
      }
    }
  }
  record(*allocation, address, size, access);
}

void Monitor::access_for(const char* purpose, std::uintptr_t address, std::size_t size, Use use) {
  settle();
  auto known = std::find(purposes_.begin(), purposes_.end(), purpose);
  if (known == purposes_.end()) known = purposes_.insert(known, purpose);
  purpose_ = purpose;
  if (Allocation* allocation = check_host_access(address, size, use)) {
    record(*allocation, address, size, host_access(known - purposes_.begin(), use));
  }
  purpose_ = nullptr;
}

void Monitor::record(Allocation& allocation, std::uintptr_t address, std::size_t size,
                     const Access& access) {
  const std::size_t offset = allocation.offset_of(address);
  // To copy a struct, g++ calls the write hook, then the read hook, and only then copies. So a read
  // leaves the last write unsettled unless it reads what was written.
  if (pending_.allocation != nullptr &&
      (access.is_write || (pending_.allocation == &allocation && offset + size > pending_.offset &&
                           offset < pending_.offset + pending_.old_values.size()))) {
    finish_write();
  }

  if ((!access.is_write || access.is_atomic) && purpose_ == nullptr) {
    for (std::size_t i = offset; i < offset + size; ++i) {
      if (machine.allocations.is_unwritten(allocation, i)) {
        suspect_unwritten_read(allocation, i);
        break;
      }
    }
  }
  if (!access.is_write) {
    if (allocation.history) {
      record_read(allocation, offset, size, access, Ordering(access, allocation.space));
    }
    return;
  }

  if (allocation.history) {
    pending_.allocation = &allocation;
    pending_.offset = offset;
    pending_.access = access;
    pending_.old_values.clear();
    for (std::size_t i = offset; i < offset + size; ++i) {
      const bool unwritten = machine.allocations.is_unwritten(allocation, i);
      pending_.old_values.push_back(unwritten ? unwritten_value : allocation.bytes[i]);
    }
  }
  allocation.host_wrote |= access.is_host();
  allocation.mark_written(offset, size);
}

void Monitor::record_read(Allocation& allocation, std::size_t offset, std::size_t size,
                          const Access& access, const Ordering& before) {
  for (std::size_t i = offset; i < offset + size; ++i) {
    if (const auto rival = allocation.history->read(i, access, before)) {
      report_race(allocation, *rival, access);
    }
  }
}

void Monitor::finish_write() {
  Allocation& allocation = *std::exchange(pending_.allocation, nullptr);
  const Access& access = pending_.access;
  const Ordering before(access, allocation.space);
  for (std::size_t i = 0; i < pending_.old_values.size(); ++i) {
    const std::size_t offset = pending_.offset + i;
    const bool changed = allocation.bytes[offset] != pending_.old_values[i];
    if (const auto rival = allocation.history->write(offset, access, changed, before)) {
      report_race(allocation, *rival, access);
    }
  }
}

void Monitor::record_transfer(Allocation& target, std::size_t offset, const std::uint8_t* values,
                              std::size_t size, const Access& access, const Ordering& before) {
  for (std::size_t i = 0; target.history && i < size; ++i) {
    const bool changed = target.bytes[offset + i] != values[i] ||
                         machine.allocations.is_unwritten(target, offset + i);
    if (const auto rival = target.history->write(offset + i, access, changed, before)) {
      report_race(target, *rival, access);
    }
  }
  target.host_wrote |= access.is_host();
  target.mark_written(offset, size);
}

void Monitor::copy(const Work* work, void* to, const void* from, std::size_t size,
                   const void* return_address) {
  if (!machine.instrumented || size == 0) {
    if (size != 0) std::memmove(to, from, size);
    return;
  }
  settle();
  const auto locate = [&](const void* pointer, Use use) {
    return work != nullptr ? check_stream_access(*work, address_of(pointer), size)
                           : check_host_access(address_of(pointer), size, use);
  };
  const auto as_access = [&](Use use) {
    return work != nullptr ? make_access(work->number, 0, use)
                           : host_access(machine.program.offset_of(return_address), use);
  };
  Allocation* source = locate(from, Use::read);
  Allocation* target = locate(to, Use::write);
  if (work != nullptr && !machine.is_healthy()) return;
  const Ordering before(as_access(Use::read), Space::device);

  std::vector<std::size_t> unwritten;
  if (source != nullptr) {
    const std::size_t offset = source->offset_of(address_of(from));
    if (source->history) record_read(*source, offset, size, as_access(Use::read), before);
    for (std::size_t i = 0; !source->written.empty() && i < size; ++i) {
      if (machine.allocations.is_unwritten(*source, offset + i)) unwritten.push_back(i);
    }
  }
  const std::size_t offset = target != nullptr ? target->offset_of(address_of(to)) : 0;
  if (target != nullptr) {
    const auto* values = static_cast<const std::uint8_t*>(from);
    std::vector<std::uint8_t> harmless;
    if (!unwritten.empty()) {
      // Junk that is copied about, such as padding, is nobody's data and races with nothing.
      harmless.assign(values, values + size);
      for (const std::size_t i : unwritten) harmless[i] = target->bytes[offset + i];
      values = harmless.data();
    }
    record_transfer(*target, offset, values, size, as_access(Use::write), before);
  }
  std::memmove(to, from, size);
  if (target == nullptr || target->written.empty()) return;
  for (const std::size_t i : unwritten) machine.allocations.fill_with_junk(*target, offset + i, 1);
}

void Monitor::fill(const Work& work, void* to, int value, std::size_t size) {
  if (!machine.instrumented) {
    std::memset(to, value, size);
    return;
  }
  const std::vector<std::uint8_t> values(size, value);
  copy(&work, to, values.data(), size);
}

void Monitor::claim_shared(Allocation& allocation) {
  const std::uint64_t stamp = machine.grid.block_stamp();
  if (allocation.block_stamp == stamp) return;
  if (std::exchange(shared_block_stamp_, stamp) != stamp) shared_in_block_.clear();
  allocation.block_stamp = stamp;
  machine.allocations.fill_with_junk(allocation, 0, allocation.size);
  shared_in_block_.push_back(&allocation);
  check_shared_total(shared_in_block_);
}

void Monitor::barrier_passed() {
  ++machine.grid.work().operation.counts.barriers;
  if (!machine.options.scramble_shared) return;
  for (Allocation* allocation : shared_in_block_) {
    machine.allocations.fill_with_junk(*allocation, 0, allocation->size);
  }
}

Witness Monitor::witness(const Access& access, const std::string& object, bool name_block) const {
  const std::string deed = text(access.is_write ? " writes " : " reads ", object);
  if (access.is_host()) {
    if (access.address < purposes_.size())
      return {text("the course ", purposes_[access.address]), {}};
    return {"the host" + deed, {access.address}};
  }
  const Operation& operation = machine.streams.work(access.actor).operation;
  if (operation.kind != OperationKind::kernel) return {describe(operation) + deed, operation.site};
  const std::uint64_t block_size = volume(operation.block);
  std::string who = "thread " + coordinates(access.thread % block_size, operation.block);
  if (name_block) who += " of block " + coordinates(access.thread / block_size, operation.grid);
  return {who + deed, {access.address}};
}

}  // namespace cuda_emulator
