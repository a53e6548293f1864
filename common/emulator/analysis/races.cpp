#include "emulator/analysis/races.hpp"

#include <algorithm>
#include <utility>

namespace cuda_emulator {
namespace {

constexpr std::uint16_t unwritten_value = 256;

}  // namespace

// Says whether an earlier access is certain to be over before a given one begins.
class Races::Ordering {
 public:
  Ordering(Races& races, const Touch& later, ThreadId thread, Space space)
      : races_(races), later_(later), thread_(thread), is_shared_(space == Space::shared) {}

  [[gnu::always_inline]] bool operator()(const Touch& earlier) const {
    if (earlier.is_atomic && later_.is_atomic) return true;
    if (earlier.actor == later_.actor) return thread_.is_host() || is_ordered_in_launch(earlier);
    if (is_shared_) return true;  // That was another launch's memory at the same address.
    const KnownOrder& known = races_.known_orders_[earlier.actor % races_.known_orders_.size()];
    if (known.earlier == earlier.actor && known.later == later_.actor) return known.is_ordered;
    return races_.is_over_before(earlier.actor, later_.actor);
  }

 private:
  [[gnu::always_inline]] bool is_ordered_in_launch(const Touch& earlier) const {
    if (earlier.thread == later_.thread) return true;
    const std::uint32_t other = earlier.thread - (later_.thread - thread_.in_block);
    if (other >= races_.block_.size) return is_shared_;  // Each block has shared memory of its own.
    return earlier.phase < races_.barrier_phase_ ||
           (!races_.met_lane_.empty() && other / device::warp_size == thread_.warp() &&
            earlier.phase < races_.met_lane_[thread_.in_block][other % device::warp_size]);
  }

  Races& races_;
  Touch later_;
  ThreadId thread_;
  bool is_shared_;
};

bool Races::is_over_before(std::uint32_t earlier, std::uint32_t later) {
  const bool is_host_later = (later & Touch::by_host) != 0;
  const Clock& clock = is_host_later ? streams_.host_clock() : streams_.work(later).after;
  bool is_ordered = false;
  if ((earlier & Touch::by_host) != 0) {
    is_ordered = clock.at(0) >= (earlier & ~Touch::by_host);
  } else {
    const Operation& operation = streams_.work(earlier).operation;
    is_ordered = clock.at(operation.stream) >= operation.position;
  }
  // The host may yet wait for it, and still be the same actor.
  if (is_ordered || !is_host_later) {
    known_orders_[earlier % known_orders_.size()] = {earlier, later, is_ordered};
  }
  return is_ordered;
}

void Races::on_expose(const Allocation& allocation) {
  if (allocation.slot >= histories_.size()) histories_.resize(allocation.slot + 1);
  std::unique_ptr<History>& history = histories_[allocation.slot];
  if (!history) history = std::make_unique<History>(allocation.size);
}

void Races::on_release(const Allocation& allocation) {
  if (allocation.slot < histories_.size()) histories_[allocation.slot].reset();
}

void Races::on_launch(const Launch& /*launch*/) {
  phase_ = 0;
  met_lane_.clear();
}

void Races::on_block_begin(const Block& block) {
  block_ = block;
  barrier_phase_ = phase_;
}

void Races::on_warp_barrier(const WarpBarrier& barrier) {
  ++phase_;
  met_lane_.resize(barrier.block.size);
  for (std::uint32_t lane = 0; lane < device::warp_size; ++lane) {
    if ((barrier.arrived >> lane & 1) == 0) continue;
    auto& met = met_lane_[barrier.warp * device::warp_size + lane];
    for (std::uint32_t other = 0; other < device::warp_size; ++other) {
      if ((barrier.mask >> other & 1) != 0) met[other] = phase_;
    }
  }
}

inline Touch Races::touch_by(const Work* work, std::uint32_t instruction, Use use) const {
  Touch touch;
  touch.actor = work != nullptr ? work->number : Touch::by_host | streams_.host_clock().at(0);
  touch.instruction = instruction;
  touch.is_write = use != Use::read ? 1 : 0;
  touch.is_atomic = use == Use::atomic ? 1 : 0;
  return touch;
}

inline Touch Races::touch_of(const Access& access) {
  if (!access.thread.is_host()) {
    Touch touch = touch_by(&block_.launch->work, access.instruction, access.use);
    touch.thread = access.thread.in_grid();
    touch.phase = phase_;
    return touch;
  }
  if (access.purpose == nullptr) return touch_by(nullptr, access.instruction, access.use);
  auto known = std::find(purposes_.begin(), purposes_.end(), access.purpose);
  if (known == purposes_.end()) known = purposes_.insert(known, access.purpose);
  return touch_by(nullptr, known - purposes_.begin(), access.use);
}

void Races::on_access(const Access& access) {
  if (access.allocation == nullptr) return;
  const Allocation& allocation = *access.allocation;
  const std::size_t offset = allocation.offset_of(access.address);
  // To copy a struct, g++ calls the write hook, then the read hook, and only then copies. So a read
  // leaves the last write unfinished unless it reads what was written.
  if (pending_.allocation != nullptr &&
      (access.use != Use::read ||
       (pending_.allocation == &allocation && offset + access.size > pending_.offset &&
        offset < pending_.offset + pending_.old_values.size()))) {
    finish_write();
  }
  if (history_of(allocation) == nullptr) return;
  const Touch touch = touch_of(access);
  if (access.use == Use::read) {
    return record_read(allocation, access.address, access.size, touch, access.thread);
  }
  pending_.allocation = &allocation;
  pending_.offset = offset;
  pending_.touch = touch;
  pending_.thread = access.thread;
  pending_.old_values.resize(access.size);
  for (std::size_t i = 0; i < access.size; ++i) {
    const bool unwritten = allocations_.is_unwritten(allocation, offset + i);
    pending_.old_values[i] = unwritten ? unwritten_value : allocation.bytes[offset + i];
  }
}

void Races::record_read(const Allocation& allocation, std::uintptr_t address, std::size_t size,
                        const Touch& touch, ThreadId thread) {
  History& history = *history_of(allocation);
  const Ordering before(*this, touch, thread, allocation.space);
  const auto races_with = [&](const Touch& earlier) { report(allocation, earlier, touch); };
  const std::size_t first = allocation.offset_of(address);
  for (std::size_t offset = first; offset < first + size; ++offset) {
    history.read(offset, touch, before, races_with);
  }
}

void Races::finish_write() {
  const Allocation& allocation = *std::exchange(pending_.allocation, nullptr);
  History& history = *history_of(allocation);
  const Touch touch = pending_.touch;
  const Ordering before(*this, touch, pending_.thread, allocation.space);
  const auto races_with = [&](const Touch& earlier) { report(allocation, earlier, touch); };
  std::size_t offset = pending_.offset;
  for (const std::uint16_t old_value : pending_.old_values) {
    history.write(offset, touch, allocation.bytes[offset] != old_value, before, races_with);
    ++offset;
  }
}

void Races::on_copy(const Copy& copy) {
  if (copy.work != nullptr && !findings_.device_works()) return;
  const Allocation* source = copy.source;
  if (source != nullptr && history_of(*source) != nullptr) {
    record_read(*source, copy.from, copy.size, touch_by(copy.work, copy.instruction, Use::read),
                {});
  }
  History* history = copy.target != nullptr ? history_of(*copy.target) : nullptr;
  if (history == nullptr) return;
  const Allocation& target = *copy.target;
  const Touch touch = touch_by(copy.work, copy.instruction, Use::write);
  const Ordering before(*this, touch, {}, target.space);
  const auto races_with = [&](const Touch& earlier) { report(target, earlier, touch); };
  const auto* values = reinterpret_cast<const std::uint8_t*>(copy.from);
  // Junk that is copied about, such as padding, is nobody's data and races with nothing.
  const auto is_junk = [&](std::size_t i) {
    return source != nullptr &&
           allocations_.is_unwritten(*source, source->offset_of(copy.from + i));
  };
  for (std::size_t i = 0; i < copy.size; ++i) {
    const std::size_t offset = target.offset_of(copy.to + i);
    const bool changes = allocations_.is_unwritten(target, offset) ||
                         (target.bytes[offset] != values[i] && !is_junk(i));
    history->write(offset, touch, changes, before, races_with);
  }
}

[[gnu::noinline]] void Races::report(const Allocation& allocation, const Touch& earlier,
                                     const Touch& later) {
  Kind kind = allocation.space == Space::shared ? in_shared : in_global;
  if (earlier.actor != later.actor) {
    kind = earlier.is_host() || later.is_host() ? with_host : between_streams;
  }
  if (!std::exchange(reported_[kind], true))
    findings_.add(race_of(kind, allocation, earlier, later));
}

}  // namespace cuda_emulator
