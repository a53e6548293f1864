#include "emulator/analysis/ordering.hpp"

#include <algorithm>

namespace cuda_emulator {

void Ordering::start(std::uint32_t timeline, std::uint32_t position, Span span,
                     const Clock& clock) {
  span.first_epoch = work_epoch_ = settled_ = ++now_;
  spans_.push_back(span);
  running_ = nullptr;
  is_plain_launch_ = false;
  for (std::uint32_t other = 0; other < timelines_.size(); ++other) {
    const std::vector<Mark>& marks = timelines_[other];
    const auto is_over = [&](const Mark& mark) { return mark.position <= clock.at(other); };
    const auto open = std::partition_point(marks.begin(), marks.end(), is_over);
    if (open != marks.end()) settled_ = std::min(settled_, open->epochs.first);
  }
  if (!timelines_.empty()) {
    Epochs& ended = timelines_[last_timeline_].back().epochs;
    ended.count = now_ - ended.first;
  }
  if (timeline >= timelines_.size()) timelines_.resize(timeline + 1);
  std::vector<Mark>& own = timelines_[last_timeline_ = timeline];
  before_in_stream_ = own.empty() ? Epochs{} : own.back().epochs;
  own.push_back({position, {now_}});
}

void Ordering::enter_host() {
  const Clock& clock = streams_.host_clock();
  if (work_ == nullptr && !spans_.empty() && spans_.back().block == clock.at(0)) return;
  work_ = nullptr;
  start(0, clock.at(0), {.block = clock.at(0)}, clock);
}

void Ordering::enter(const Work& work) {
  const bool is_kernel = work.operation.kind == OperationKind::kernel;
  if (work_ == &work && !is_kernel) return;
  work_ = &work;
  start(work.operation.stream, work.operation.position, {.work = work.number}, work.after);
  if (!releases_.empty()) releases_.clear();
  has_passed_a_barrier_ = false;
}

void Ordering::resume(const Block& block) {
  running_ = &blocks_[block.slot];
  resumed_epoch_ = ++now_;
  spans_.push_back({now_, work_->number, block.index});
  is_plain_launch_ = false;
}

void Ordering::begin(const Block& block) {
  const bool stays_plain = (running_ == nullptr || is_plain_launch_) && block.slot == 0;
  resume(block);
  is_plain_launch_ = stays_plain;
  running_->index = block.index;
  running_->first_epoch = running_->barrier_epoch = now_;
  running_->acquired.fill(0);
}

void Ordering::on_block_barrier(const Block& block) {
  enter(block);
  running_->barrier_epoch = ++now_;
  has_passed_a_barrier_ = true;
  auto& acquired = running_->acquired;
  acquired.fill(*std::max_element(acquired.begin(), acquired.end()));
}

void Ordering::on_warp_barrier(const WarpBarrier& barrier) {
  enter(barrier.block);
  ++now_;
  is_plain_launch_ = false;
  has_passed_a_barrier_ = true;
  if (barrier.mask == ~0U) {
    running_->all_met[barrier.warp] = now_;
    return;
  }
  running_->last_met = now_;
  running_->met.resize(device::max_block_threads);
  for_each_lane(barrier.arrived, [&](std::uint32_t lane) {
    auto& met = running_->met[barrier.warp * device::warp_size + lane];
    for_each_lane(barrier.mask, [&](std::uint32_t other) { met[other] = now_; });
  });
}

void Ordering::on_fence(const Fence& fence) {
  enter(fence.block);
  is_plain_launch_ = false;
  releases_[fence.block.index].push_back(
      {++now_, running_->barrier_epoch, fence.warp, fence.reaches_other_blocks});
}

const Ordering::Span& Ordering::span_of(const Touch& touch) const {
  const auto has_begun = [&](const Span& span) { return span.first_epoch <= touch.epoch; };
  const std::size_t next = last_span_found_ + 1;
  if (!has_begun(spans_[last_span_found_]) || (next < spans_.size() && has_begun(spans_[next]))) {
    last_span_found_ =
        std::partition_point(spans_.begin(), spans_.end(), has_begun) - spans_.begin() - 1;
  }
  return spans_[last_span_found_];
}

bool Ordering::needs_no_order(Touch earlier, Touch later, bool is_shared,
                              bool is_same_block) const {
  // A loop around atomicCAS starts from a plain read, and tries again if that was stale.
  const auto is_guess_for = [](Touch read, Touch swap) {
    return read.kind == Touch::plain_read && swap.kind == Touch::swap;
  };
  if (is_guess_for(earlier, later) || is_guess_for(later, earlier)) return true;
  if (earlier.is_plain() || later.is_plain()) return false;
  if (earlier.kind == Touch::in_block || later.kind == Touch::in_block) return is_same_block;
  // With no fence there is no lock, so these two are a load and a store in place of an atomic.
  if (earlier.kind == Touch::volatile_write && later.kind == Touch::volatile_write &&
      releases_.empty()) {
    return false;
  }
  // Old code has volatile in place of __syncwarp(), from when a warp's lanes always ran in step.
  return !is_shared || !earlier.is_volatile() || !later.is_volatile() ||
         earlier.thread / device::warp_size != later.thread / device::warp_size;
}

bool Ordering::precedes_in_block(Touch earlier, Touch later) const {
  if (earlier.thread == later.thread || earlier.epoch < running_->barrier_epoch) return true;
  const std::uint32_t warp = later.thread / device::warp_size;
  if (earlier.thread / device::warp_size != warp) return false;
  return earlier.epoch < running_->all_met[warp] ||
         (!running_->met.empty() &&
          earlier.epoch < running_->met[later.thread][earlier.thread % device::warp_size]);
}

// It was, if a fence followed it, and the later thread has seen an atomic write from after that
// fence. Whose write that was is not asked, so a wait on the wrong flag can go unnoticed.
bool Ordering::was_released(Touch earlier, std::uint64_t block, Touch later) const {
  const std::uint32_t acquired = running_->acquired[later.thread / device::warp_size];
  if (acquired <= earlier.epoch) return false;
  const auto found = releases_.find(block);
  if (found == releases_.end()) return false;
  const std::vector<Release>& releases = found->second;
  const auto is_too_early = [&](const Release& one) { return one.epoch <= earlier.epoch; };
  for (auto release = std::partition_point(releases.begin(), releases.end(), is_too_early);
       release != releases.end() && release->epoch <= acquired; ++release) {
    const bool covers = release->warp == earlier.thread / device::warp_size ||
                        earlier.epoch < release->barrier_epoch;
    if (covers && (release->reaches_other_blocks || block == running_->index)) return true;
  }
  return false;
}

bool Ordering::precedes_in_general(Touch earlier, Touch later, bool is_shared) const {
  if (!is_of_this_launch(earlier)) {
    if (needs_no_order(earlier, later, false, false)) return true;
    const Clock& clock = work_ != nullptr ? work_->after : streams_.host_clock();
    const Span& span = span_of(earlier);
    if (span.work == 0) return clock.at(0) >= span.block;
    const Operation& operation = streams_.work(span.work).operation;
    return clock.at(operation.stream) >= operation.position;
  }
  if (running_ == nullptr) return true;  // The host, or one copy.
  const bool is_recent = is_shared || earlier.epoch >= resumed_epoch_;
  const bool is_older = earlier.epoch < running_->first_epoch;
  if (is_older && needs_no_order(earlier, later, is_shared, false)) return true;
  if (is_older && releases_.empty()) return false;
  const std::uint64_t block = is_recent ? running_->index : span_of(earlier).block;
  const bool is_same_block = block == running_->index;
  return (is_same_block && precedes_in_block(earlier, later)) ||
         needs_no_order(earlier, later, is_shared, is_same_block) ||
         was_released(earlier, block, later);
}

}  // namespace cuda_emulator
