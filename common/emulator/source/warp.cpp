#include "emulator/source/warp.hpp"

namespace cuda_emulator {
namespace {

using abi::WarpOperation;

constexpr std::uint64_t undefined_value = 0xA5A5A5A5A5A5A5A5;

bool has_lane(unsigned mask, unsigned lane) { return ((mask >> lane) & 1U) != 0; }

template <typename Predicate>
unsigned lanes_where(std::span<const Thread> warp, Predicate predicate) {
  unsigned mask = 0;
  for (const Thread& thread : warp) mask |= (predicate(thread) ? 1U : 0U) << thread.lane();
  return mask;
}

// A shuffle that would reach outside its group of `width` lanes reads the lane's own value.
unsigned source_lane(const Thread& thread) {
  const unsigned lane = thread.lane();
  const unsigned width = thread.width;
  const unsigned first = lane & ~(width - 1);
  const unsigned argument = thread.argument & (device::warp_size - 1);
  switch (thread.operation) {
    case WarpOperation::up: return lane >= first + argument ? lane - argument : lane;
    case WarpOperation::down: return lane + argument < first + width ? lane + argument : lane;
    case WarpOperation::butterfly:
      return (lane ^ argument) < first + width ? lane ^ argument : lane;
    default: return first + (argument & (width - 1));
  }
}

std::uint64_t shuffled_value(std::span<const Thread> warp, unsigned group, const Thread& thread,
                             Observer& observer) {
  const unsigned source = source_lane(thread);
  const bool takes_part = has_lane(group, source);
  observer.on_shuffle({thread.id, source, takes_part, thread.waiting_at});
  return takes_part ? warp[source].value : undefined_value;
}

std::uint64_t result_for(std::span<const Thread> warp, unsigned group, const Thread& thread,
                         Observer& observer) {
  switch (thread.operation) {
    case WarpOperation::sync: return 0;
    case WarpOperation::active_mask: return group;
    case WarpOperation::ballot:
      return group & lanes_where(warp, [](const Thread& other) { return other.value != 0; });
    case WarpOperation::match:
      return group &
             lanes_where(warp, [&](const Thread& other) { return other.value == thread.value; });
    default: return shuffled_value(warp, group, thread, observer);
  }
}

void complete(std::span<Thread> warp, unsigned group, Observer& observer) {
  for (Thread& thread : warp) {
    if (!has_lane(group, thread.lane())) continue;
    thread.result = result_for(warp, group, thread, observer);
    thread.state = Thread::State::ready;
  }
}

}  // namespace

bool complete_warp_operations(std::span<Thread> warp, Observer& observer) {
  bool completed = false;
  for (const Thread& leader : warp) {
    if (leader.state != Thread::State::in_warp_operation) continue;
    const bool asks_who_is_here = leader.operation == WarpOperation::active_mask;
    const unsigned arrived = lanes_where(warp, [&](const Thread& other) {
      return other.state == Thread::State::in_warp_operation &&
             other.operation == leader.operation && other.mask == leader.mask &&
             (!asks_who_is_here || other.waiting_at == leader.waiting_at);
    });
    const unsigned live = lanes_where(
        warp, [](const Thread& other) { return other.state != Thread::State::finished; });
    if (!asks_who_is_here && arrived != (leader.mask & live)) continue;
    // Only __syncwarp orders memory; a shuffle or a vote does not.
    if (leader.operation == WarpOperation::sync) {
      observer.on_warp_barrier({*leader.id.block, leader.id.warp(), leader.mask, arrived});
    }
    complete(warp, arrived, observer);
    completed = true;
  }
  return completed;
}

}  // namespace cuda_emulator
