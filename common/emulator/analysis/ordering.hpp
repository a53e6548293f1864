// Says whether one access is certain to be over before another begins.
//
// Time is counted in epochs. A new one starts whenever someone else begins to run, and at each
// barrier and fence. So most questions are answered by comparing two numbers.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "emulator/analysis/touch.hpp"
#include "emulator/runtime/events.hpp"
#include "emulator/runtime/streams.hpp"

namespace cuda_emulator {

class Ordering {
 public:
  // Who ran from one epoch until the next Span.
  struct Span {
    std::uint32_t first_epoch = 0;
    std::uint32_t work = 0;   // Its number, or 0 for the host.
    std::uint64_t block = 0;  // For the host, its own time.
  };

  struct Epochs {
    std::uint32_t first = 0;
    std::uint32_t count = 0;

    bool hold(std::uint32_t epoch) const { return epoch - first < count; }
  };

  // `precedes` for one warp's plain accesses, while nothing but barriers orders its launch. It is a
  // few numbers that stay in registers.
  struct Shortcut {
    std::uint32_t settled, work_epoch, first_epoch, barrier_epoch, warp_epoch;
    Epochs before_in_stream;

    static std::uint32_t epoch(Bits touch) { return std::bit_cast<Touch>(touch).epoch; }
    static bool is_plain(Bits touch) { return (touch & bits({.kind = Touch::swap})) == 0; }

    // Whether a "no" from `precedes` is final.
    [[gnu::always_inline]] bool can_judge(Bits earlier) const {
      return epoch(earlier) < settled || (epoch(earlier) >= work_epoch && is_plain(earlier));
    }
    [[gnu::always_inline]] bool precedes(Bits earlier, Bits later) const {
      if (epoch(earlier) < settled || before_in_stream.hold(epoch(earlier))) return true;
      const Bits same_thread = bits({.thread = device::max_block_threads - 1});
      const Bits same_warp = bits({.thread = device::max_block_threads - device::warp_size});
      const Bits must_agree = epoch(earlier) < warp_epoch ? same_warp : same_thread;
      return (epoch(earlier) < barrier_epoch || ((earlier ^ later) & must_agree) == 0) &&
             epoch(earlier) >= first_epoch && is_plain(earlier);
    }
  };

  explicit Ordering(const Streams& streams) : streams_(streams) {}

  void enter_host();
  void enter(const Work& work);
  void begin(const Block& block);
  void enter(const Block& block) {
    if (running_ != &blocks_[block.slot]) resume(block);
  }

  void on_block_barrier(const Block& block);
  void on_warp_barrier(const WarpBarrier& barrier);
  void on_fence(const Fence& fence);
  // A thread has seen what an atomic or volatile write stored.
  void acquire(std::uint32_t thread, const Touch& write) {
    if (running_ == nullptr || write.is_plain()) return;
    std::uint32_t& acquired = running_->acquired[thread / device::warp_size];
    acquired = std::max(acquired, write.epoch);
  }

  std::uint32_t now() const { return now_; }
  bool is_running_out() const { return now_ > last_epoch; }
  const Span& span_of(const Touch& touch) const;
  bool is_of_this_launch(const Touch& touch) const { return touch.epoch >= work_epoch_; }
  bool has_passed_a_barrier() const { return has_passed_a_barrier_; }
  bool has_acquired(const Touch& touch) const {
    return running_->acquired[touch.thread / device::warp_size] >= work_epoch_;
  }

  // Before this epoch, every access is over for every thread that could now use the memory.
  std::uint32_t settled(bool is_shared) const {
    return is_shared && running_ != nullptr ? running_->barrier_epoch : settled_;
  }
  // Before this one, the memory was someone else's.
  std::uint32_t born(bool is_shared) const {
    return is_shared && running_ != nullptr ? running_->first_epoch : 1;
  }

  // `later` is by whoever is running. Two atomic accesses need no order, and count as ordered.
  [[gnu::always_inline]] bool precedes(Touch earlier, Touch later, bool is_shared) const {
    if (earlier.epoch < settled(is_shared)) return true;
    if (!is_plain_launch_ || (earlier.kind | later.kind) > Touch::plain_write) {
      return precedes_in_general(earlier, later, is_shared);
    }
    if (earlier.epoch < running_->first_epoch) {
      return earlier.epoch < work_epoch_ && precedes_in_general(earlier, later, is_shared);
    }
    return earlier.thread == later.thread || earlier.epoch < running_->barrier_epoch;
  }

  std::optional<Shortcut> shortcut(std::uint32_t warp, bool is_shared) const {
    const bool has_run_alone = resumed_epoch_ == running_->first_epoch;
    if (running_->last_met > running_->barrier_epoch || !has_run_alone || !releases_.empty()) {
      return std::nullopt;
    }
    return Shortcut{settled(is_shared),      work_epoch_,
                    running_->first_epoch,   running_->barrier_epoch,
                    running_->all_met[warp], before_in_stream_};
  }

 private:
  static constexpr std::uint32_t last_epoch = 0xFF000000;
  static constexpr std::uint32_t max_warps = device::max_block_threads / device::warp_size;

  struct RunningBlock {
    std::uint64_t index = 0;
    std::uint32_t first_epoch = 0;
    std::uint32_t barrier_epoch = 0;
    // For each warp: the latest atomic write that it knows of, and its latest whole __syncwarp.
    std::array<std::uint32_t, max_warps> acquired{};
    std::array<std::uint32_t, max_warps> all_met{};
    // For each thread and each lane of its warp, when the two last met in a __syncwarp of some.
    std::vector<std::array<std::uint32_t, device::warp_size>> met;
    std::uint32_t last_met = 0;
  };

  struct Release {
    std::uint32_t epoch = 0;
    std::uint32_t barrier_epoch = 0;
    std::uint32_t warp = 0;
    bool reaches_other_blocks = false;
  };

  struct Mark {
    std::uint32_t position = 0;
    Epochs epochs;
  };

  void resume(const Block& block);
  void start(std::uint32_t timeline, std::uint32_t position, Span span, const Clock& clock);
  bool precedes_in_general(Touch earlier, Touch later, bool is_shared) const;
  bool needs_no_order(Touch earlier, Touch later, bool is_shared, bool is_same_block) const;
  bool precedes_in_block(Touch earlier, Touch later) const;
  bool was_released(Touch earlier, std::uint64_t block, Touch later) const;

  const Streams& streams_;
  std::uint32_t now_ = 0;
  std::uint32_t settled_ = 1;
  std::uint32_t work_epoch_ = 0;
  const Work* work_ = nullptr;
  std::vector<Span> spans_;
  mutable std::size_t last_span_found_ = 0;
  std::vector<std::vector<Mark>> timelines_;
  std::uint32_t last_timeline_ = 0;
  Epochs before_in_stream_;  // Of the stream's previous work, which other streams keep unsettled.

  std::array<RunningBlock, device::max_checked_blocks> blocks_;
  RunningBlock* running_ = nullptr;
  std::uint32_t resumed_epoch_ = 0;
  std::unordered_map<std::uint64_t, std::vector<Release>> releases_;  // By block, in this launch.
  // So far its blocks ran one after another, with no synchronisation but __syncthreads().
  bool is_plain_launch_ = false;
  bool has_passed_a_barrier_ = false;
};

}  // namespace cuda_emulator
