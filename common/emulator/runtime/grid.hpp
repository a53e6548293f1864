// Runs a kernel: one block at a time, each thread as a fiber that runs until it has to wait. The
// order is fixed, so a run repeats exactly.
#pragma once

#include <array>
#include <boost/context/fiber_fcontext.hpp>
#include <cstdint>
#include <vector>

#include "emulated/device_threads.h"
#include "emulator/runtime/device.hpp"
#include "emulator/runtime/program.hpp"
#include "emulator/runtime/streams.hpp"

namespace cuda_emulator {

struct Launch {
  std::vector<std::uint8_t> arguments;
  void (*run)(void* arguments) = nullptr;
  std::size_t shared_bytes = 0;
  std::size_t shared_limit = 0;
};

struct Thread {
  enum class State { ready, at_barrier, in_warp_operation, finished };

  boost::context::fiber fiber;
  State state = State::ready;
  std::uint32_t in_block = 0;
  std::uint32_t in_grid = 0;
  uint3 index{};
  std::uint64_t accesses = 0;

  // Where it waits, what it brought, and then what it is given.
  std::uint32_t waiting_at = 0;
  abi::WarpOperation operation = abi::WarpOperation::sync;
  unsigned mask = 0;
  std::uint64_t value = 0;
  int argument = 0;
  int width = 0;
  std::uint64_t result = 0;
  // For each lane of its warp, the phase in which the two last left a __syncwarp together.
  std::array<std::uint32_t, device::warp_size> met_lane{};

  unsigned lane() const { return in_block % device::warp_size; }
};

class Grid {
 public:
  Grid();

  void run(Work& work, const Launch& launch);

  // The thread that is running, or null on the host.
  Thread* thread() const { return running_; }
  Work& work() const { return *work_; }
  const Launch& launch() const { return *launch_; }
  std::uint32_t phase() const { return phase_; }
  std::uint64_t block_stamp() const { return block_stamp_; }
  bool is_thread_stack(std::uintptr_t address) const { return stacks_.contains(address); }
  bool in_this_block(std::uint32_t thread_in_grid) const {
    return thread_in_grid - first_thread_ < block_size_;
  }
  // Whether what a thread of this launch did in an earlier phase is over for the running thread.
  bool is_ordered(std::uint32_t thread_in_grid, std::uint32_t phase) const {
    if (thread_in_grid == running_->in_grid) return true;
    if (!in_this_block(thread_in_grid)) return false;
    if (phase < barrier_phase_) return true;
    const std::uint32_t other = thread_in_grid - first_thread_;
    return other / device::warp_size == running_->in_block / device::warp_size &&
           phase < running_->met_lane[other % device::warp_size];
  }

  // For the running thread. It comes back once the others that it waits for have arrived.
  void wait(Thread::State state, const void* return_address);
  // Ends the launch, and with it the device's use, as a fault does on a GPU.
  [[noreturn]] void abandon();

  // "kernel step_kernel, block (0, 0)" and "thread (1, 0)".
  std::string describe_block() const;
  std::string describe_thread(const Thread& thread) const;

 private:
  void run_block(std::uint64_t block);
  void resume(Thread& thread);
  void start(Thread& thread);
  bool release_warps();
  bool release_barrier();
  void report_deadlock();

  AddressRange stacks_;
  std::vector<std::size_t> free_stacks_;
  std::size_t stacks_used_ = 0;
  std::vector<Thread> threads_;
  boost::context::fiber scheduler_;
  Thread* running_ = nullptr;
  Work* work_ = nullptr;
  const Launch* launch_ = nullptr;
  std::uint64_t block_ = 0;
  std::uint64_t block_stamp_ = 0;
  std::uint32_t block_size_ = 0;
  std::uint32_t first_thread_ = 0;
  std::uint32_t phase_ = 0;
  std::uint32_t barrier_phase_ = 0;
};

}  // namespace cuda_emulator
