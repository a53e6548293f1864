// A running kernel: its grid, its blocks and their warps.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "emulator/ptx/code.hpp"
#include "emulator/ptx/image.hpp"
#include "emulator/runtime/launch.hpp"
#include "emulator/text.hpp"

namespace cuda_emulator::ptx {

template <typename T>
using PerLane = std::array<T, lane_count>;
using Addresses = PerLane<std::uintptr_t>;

inline unsigned first_of(Lanes lanes) { return __builtin_ctz(lanes); }

// What a program, or its user, may set for all kernels.
struct Limits {
  std::uint64_t steps = 500'000'000;  // Without a block coming to its end.
  std::size_t heap_bytes = 8 << 20;
  std::size_t stack_bytes = 16 << 10;
  std::size_t heap_used = 0;
  bool may_print = true;

  // That one launch by the host may lead to.
  std::uint64_t launches() const { return steps / 1000; }
};

// What a kernel has queued: another kernel, or with none a copy.
struct Child {
  const Code* kernel = nullptr;
  Configuration shape{};
  std::vector<std::uint8_t> arguments{};
  Site site{};
  std::uintptr_t to = 0;
  std::uintptr_t from = 0;
  std::size_t bytes = 0;
};

// One launch. Several host threads may run its blocks.
struct Grid {
  Runtime& runtime;
  Image& image;
  Limits& limits;
  const Launch& launch;
  const Code& kernel;
  const std::vector<std::uint8_t>& arguments;
  std::vector<const SharedVariable*> shared{};
  std::size_t stack_bytes = 0;   // Of each thread.
  std::uintptr_t workspace = 0;  // For the barrier of a cooperative launch.
  bool is_checked = runtime.is_diagnosing();

  std::uint64_t end_block = volume(operation().grid);  // Of those that are to run now.
  std::atomic<std::uint64_t> next_block = 0;
  std::atomic<bool> is_abandoned = false;
  std::mutex lock{};  // For any use of the runtime that an unchecked kernel makes.

  std::map<std::uintptr_t, Child> unlaunched{};  // By their buffers of arguments.
  std::vector<Child> children{};
  std::vector<Child> last_children{};  // Tail launches.

  const Operation& operation() const { return launch.work.operation; }
};

// Thrown to end a launch.
struct Abandoned {};

class ResidentBlock;

// One call of a function, by the lanes that made it together.
struct Activation {
  struct alignas(64) Line {
    std::array<std::uint8_t, 64> bytes;
  };

  const Code* code = nullptr;
  std::vector<Line> registers;
  Activation* caller = nullptr;
  std::uint32_t return_to = 0;
  const std::vector<Slot>* results_to = nullptr;  // In the caller's frame.
  std::size_t frame = 0;                          // Its offset in each lane's stack.
  unsigned depth = 0;
  Lanes inside = 0;
};

// The operands and results of an instruction that lanes carry out together.
struct Exchange {
  using Combine = void (*)(Warp& warp, Lanes group);

  PerLane<Combine> combine{};
  PerLane<Lanes> mask{};
  PerLane<std::uint32_t> site{};
  PerLane<std::uint64_t> value{};
  PerLane<std::uint32_t> first{};
  PerLane<std::uint32_t> second{};
  PerLane<std::uint64_t> result{};
  PerLane<std::uint32_t> flag{};
};

// Each lane has a place of its own in the code. Those that are furthest behind run, together.
class Warp {
 public:
  Warp(ResidentBlock& block, std::uint32_t index) : block(block), index(index) {}

  void prepare_for_launch();
  void start();
  // Until each lane has ended, waits, or is found to spin. Returns whether any spins.
  bool run();
  bool can_run() const { return (alive_ & ~waiting_) != 0; }

  // ---- For steps ----

  template <typename T>
  T* row(Row which) const {
    return reinterpret_cast<T*>(registers_ + which.offset);
  }
  void blend(Row to, const void* values, Lanes lanes) const;
  Lanes lanes_where(Row predicate) const;
  Lanes alive() const { return alive_; }
  Lanes active() const { return active_; }
  Lanes waiting() const { return waiting_; }
  std::uint32_t site() const { return step_->site; }
  std::uint32_t statement() const { return step_->statement; }
  ThreadId thread(unsigned lane) const;

  std::uintptr_t stack_of(unsigned lane) const { return stacks_ + lane * stack_bytes_; }
  std::uintptr_t frame_of(unsigned lane) const { return stack_of(lane) + activation_->frame; }
  std::size_t stack_in_use() const { return activation_->frame + activation_->code->frame_bytes; }

  void jump(Lanes lanes, std::uint32_t target) {
    if (target < next_) return jump_back(lanes, target);
    if (lanes != active_) return park(lanes, target);
    next_ = target;
  }
  void call(Lanes lanes, const Code& callee, const std::vector<Slot>& arguments,
            const std::vector<Slot>& results);
  void return_from_call(Lanes lanes);
  void exit(Lanes lanes);

  // The lanes look at something that only another thread can change.
  void note_poll() { ++polls_; }
  // They have filled in `exchange`, and go on once all the lanes of their masks have.
  void meet(Lanes lanes);
  void wait(Lanes lanes);
  void release(Lanes lanes) { waiting_ &= ~lanes; }

  // These blame the first of the lanes.
  [[noreturn]] void fault(Lanes lanes, cudaError_t error, Incident incident);
  [[noreturn]] void refuse(Lanes lanes, const std::string& what);

  // The warp that this host thread runs, and the lane to blame.
  static inline thread_local Warp* current = nullptr;
  unsigned blamed_lane = 0;

  ResidentBlock& block;
  const std::uint32_t index;
  std::array<PerLane<std::uint32_t>, 3> thread_index{};
  Exchange exchange;
  Lanes in_meeting = 0;

 private:
  void park(Lanes lanes, std::uint32_t place);
  void jump_back(Lanes lanes, std::uint32_t target);
  bool choose_lanes();
  void complete_meetings();
  Activation& activate(const Code& code);

  Lanes alive_ = 0;
  Lanes active_ = 0;
  Lanes waiting_ = 0;
  Lanes spinning_ = 0;
  std::uint32_t next_ = 0;
  std::uint32_t stop_at_ = 0;  // Where other lanes wait to join the active ones.
  const Step* step_ = nullptr;
  Activation* activation_ = nullptr;
  std::uint8_t* registers_ = nullptr;
  unsigned polls_ = 0;

  // Of the lanes that are not active:
  PerLane<std::uint32_t> places_{};
  PerLane<Activation*> activations_{};

  std::deque<Activation> pool_;
  std::uintptr_t stacks_ = 0;
  std::size_t stack_bytes_ = 0;
};

// Room for one block, which a launch's blocks use in turn.
class ResidentBlock {
 public:
  ResidentBlock(std::uint32_t slot, std::uint64_t& steps_taken);
  ResidentBlock(const ResidentBlock&) = delete;
  ResidentBlock& operator=(const ResidentBlock&) = delete;
  ~ResidentBlock();

  void prepare_for(Grid& launched);
  void start(std::uint64_t index);
  // Returns false if it cannot end until another block has run.
  bool run();

  struct Arrival {
    unsigned barrier = 0;
    unsigned expected = 0;  // 0 for all threads.
    bool waits = true;
    bool is_uniform = false;  // All must come by one line, as with __syncthreads().
    Lanes agreeing = 0;
  };
  // When they go on, Exchange::result has how many agreed, and Exchange::flag whether all did.
  void arrive(Warp& warp, Lanes lanes, Arrival arrival);
  void note_exit(Lanes lanes);

  Grid* grid = nullptr;
  Block id;
  Extent position{};
  AddressRange window;
  AddressRange stacks;
  std::uint64_t& steps_taken;

 private:
  struct Barrier {
    unsigned arrived = 0;
    unsigned expected = 0;
    unsigned agreeing = 0;
    bool is_uniform = false;
    ThreadId first;
    std::uint32_t site = 0;
    std::array<Lanes, device::max_block_threads / lane_count> waiting{};
  };

  void declare_shared_variables();
  void release_if_complete(Barrier& barrier);
  std::optional<ThreadId> first_exited() const;
  [[noreturn]] void fault_deadlock() const;

  std::deque<Warp> warps_;
  std::size_t warps_in_use_ = 0;
  unsigned threads_alive_ = 0;
  std::array<Barrier, 16> barriers_;
  std::vector<std::uint8_t> stack_memory_;
  std::map<const SharedVariable*, Allocation*> shared_;
};

inline ThreadId Warp::thread(unsigned lane) const { return {&block.id, index * lane_count + lane}; }

}  // namespace cuda_emulator::ptx
