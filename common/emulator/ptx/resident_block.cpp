#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <new>

#include "emulator/ptx/warp.hpp"
#include "emulator/runtime/describe.hpp"

namespace cuda_emulator::ptx {

ResidentBlock::ResidentBlock(std::uint32_t slot, std::uint64_t& steps_taken)
    : steps_taken(steps_taken) {
  id.slot = slot;
  void* const memory = mmap(nullptr, Library::window_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, Library::window_bytes, MADV_NOHUGEPAGE);
  window = {address_of(memory), Library::window_bytes};
}

ResidentBlock::~ResidentBlock() { munmap(reinterpret_cast<void*>(window.begin), window.size); }

void ResidentBlock::prepare_for(Grid& launched) {
  grid = &launched;
  id.launch = &launched.launch;
  id.size = volume(launched.operation().block);
  warps_in_use_ = (id.size + lane_count - 1) / lane_count;
  constexpr std::size_t alignment = 256;
  const std::size_t bytes = warps_in_use_ * lane_count * launched.stack_bytes;
  stack_memory_.resize(std::max(stack_memory_.size(), bytes + alignment));
  stacks = {rounded_up(address_of(stack_memory_.data()), alignment), bytes};
  while (warps_.size() < warps_in_use_) warps_.emplace_back(*this, warps_.size());
  for (std::size_t i = 0; i < warps_in_use_; ++i) warps_[i].prepare_for_launch();
}

void ResidentBlock::declare_shared_variables() {
  Runtime& runtime = grid->runtime;
  for (const SharedVariable* variable : grid->shared) {
    Allocation*& memory = shared_[variable];
    if (memory == nullptr) {
      memory = &runtime.allocations.adopt(Space::shared,
                                          reinterpret_cast<void*>(window.begin + variable->offset),
                                          variable->bytes, variable->margin, variable->name);
      memory->is_variable = variable->counts;
    }
    if (variable == &grid->image.library.dynamic_shared) memory->size = grid->launch.shared_bytes;
    runtime.observer().on_shared_declared(id, *memory);
  }
}

void ResidentBlock::start(std::uint64_t index) {
  const Extent& shape = grid->operation().grid;
  id.index = index;
  position = {static_cast<std::uint32_t>(index % shape[0]),
              static_cast<std::uint32_t>(index / shape[0] % shape[1]),
              static_cast<std::uint32_t>(index / shape[0] / shape[1])};
  threads_alive_ = id.size;
  for (Barrier& barrier : barriers_) {
    if (barrier.arrived != 0) barrier = {};
  }
  for (std::size_t i = 0; i < warps_in_use_; ++i) warps_[i].start();
  if (!grid->is_checked) return;
  grid->runtime.observer().on_block_begin(id);
  declare_shared_variables();
}

bool ResidentBlock::run() {
  while (threads_alive_ > 0) {
    bool has_run = false;
    bool has_spun = false;
    for (std::size_t i = 0; i < warps_in_use_; ++i) {
      if (!warps_[i].can_run()) continue;
      has_run = true;
      has_spun |= warps_[i].run();
    }
    if (!has_run) fault_deadlock();
    if (has_spun) return false;
  }
  if (grid->is_checked) grid->runtime.observer().on_block_end(id);
  return true;
}

void ResidentBlock::arrive(Warp& warp, Lanes lanes, Arrival arrival) {
  Barrier& barrier = barriers_[arrival.barrier % barriers_.size()];
  const ThreadId thread = warp.thread(first_of(lanes));
  if (barrier.arrived == 0) {
    barrier.first = thread;
    barrier.site = warp.site();
    barrier.is_uniform = arrival.is_uniform;
  } else if (grid->is_checked && barrier.is_uniform && arrival.is_uniform &&
             barrier.site != warp.site()) {
    // C++ forbids it, but to PTX they are all one barrier. So the kernel goes on, as on a GPU.
    Diagnosis found = barrier_divergence(
        id, {{describe(barrier.first) + " waits", site_in(grid->operation(), barrier.site)},
             {describe(thread) + " waits", site_in(grid->operation(), warp.site())}});
    found.severity = Severity::error;
    grid->runtime.findings.add(std::move(found));
    barrier.is_uniform = false;
  }
  barrier.expected = arrival.expected;
  barrier.arrived += std::popcount(lanes);
  barrier.agreeing += std::popcount(arrival.agreeing & lanes);
  if (arrival.waits) {
    barrier.waiting[warp.index] |= lanes;
    warp.wait(lanes);
  }
  release_if_complete(barrier);
}

void ResidentBlock::note_exit(Lanes lanes) {
  threads_alive_ -= std::popcount(lanes);
  for (Barrier& barrier : barriers_) {
    if (barrier.arrived != 0) release_if_complete(barrier);
  }
}

std::optional<ThreadId> ResidentBlock::first_exited() const {
  for (std::size_t i = 0; threads_alive_ < id.size && i < warps_in_use_; ++i) {
    if (warps_[i].alive() != all_lanes) return warps_[i].thread(first_of(~warps_[i].alive()));
  }
  return std::nullopt;
}

void ResidentBlock::release_if_complete(Barrier& barrier) {
  if (barrier.arrived <
      (barrier.expected == 0 ? threads_alive_ : std::min(barrier.expected, threads_alive_)))
    return;
  if (grid->is_checked) {
    const auto exited = barrier.expected == 0 ? first_exited() : std::nullopt;
    grid->runtime.observer().on_block_barrier({barrier.first, exited, barrier.site});
  }
  for (std::size_t i = 0; i < warps_in_use_; ++i) {
    Exchange& exchange = warps_[i].exchange;
    for_each_lane(barrier.waiting[i], [&](unsigned lane) {
      exchange.result[lane] = barrier.agreeing;
      exchange.flag[lane] = barrier.agreeing == barrier.arrived ? ~0U : 0;
    });
    warps_[i].release(barrier.waiting[i]);
  }
  barrier = {};
}

void ResidentBlock::fault_deadlock() const {
  std::vector<Witness> witnesses;
  for (std::size_t i = 0; i < warps_in_use_; ++i) {
    const Warp& warp = warps_[i];
    for_each_lane(warp.waiting(), [&](unsigned lane) {
      const std::uint32_t site = warp.exchange.site[lane];
      if (witnesses.size() == 2 || (!witnesses.empty() && witnesses[0].site.front() == site))
        return;
      const bool is_in_meeting = (warp.in_meeting >> lane & 1) != 0;
      witnesses.push_back(
          {describe(warp.thread(lane)) + (is_in_meeting ? " waits for its warp" : " waits"),
           site_in(grid->operation(), site)});
    });
  }
  const std::lock_guard held(grid->lock);
  grid->runtime.findings.stop_device(cudaErrorLaunchFailure,
                                     barrier_divergence(id, std::move(witnesses)));
  throw Abandoned{};
}

}  // namespace cuda_emulator::ptx
