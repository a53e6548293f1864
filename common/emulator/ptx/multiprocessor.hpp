// Runs blocks of a grid on one host thread.
#pragma once

#include <deque>
#include <vector>

#include "emulator/ptx/warp.hpp"
#include "emulator/runtime/describe.hpp"

namespace cuda_emulator::ptx {

// One block runs at a time. Only when all that are resident wait for others is another let in.
class Multiprocessor {
 public:
  static constexpr std::size_t max_resident =
      device::multiprocessors * device::max_multiprocessor_blocks;

  void run(Grid& grid) {
    try {
      run_blocks(grid);
    } catch (const Abandoned&) {
      grid.is_abandoned = true;
    } catch (const std::bad_alloc&) {
      Warp::current = nullptr;
      const std::lock_guard held(grid.lock);
      grid.runtime.findings.end_process(
          unsupported("this launch in the memory that the system allows it"));
    }
    Warp::current = nullptr;
  }

 private:
  void run_blocks(Grid& grid) {
    const std::uint64_t blocks = volume(grid.operation().grid);
    std::vector<ResidentBlock*> running;
    std::vector<ResidentBlock*> idle;
    steps_taken_ = 0;
    do {
      const std::uint64_t index = running.size() < max_resident ? grid.next_block++ : blocks;
      if (index < blocks) {
        if (idle.empty()) idle.push_back(&prepared(running.size(), grid));
        running.push_back(idle.back());
        idle.pop_back();
        running.back()->start(index);
      }
      std::erase_if(running, [&](ResidentBlock* block) {
        if (!block->run()) return false;
        idle.push_back(block);
        steps_taken_ = 0;
        return true;
      });
    } while ((!running.empty() || grid.next_block < blocks) && !grid.is_abandoned);
  }

  ResidentBlock& prepared(std::size_t slot, Grid& grid) {
    if (slot == slots_.size()) slots_.emplace_back(slot, steps_taken_);
    slots_[slot].prepare_for(grid);
    return slots_[slot];
  }

  std::deque<ResidentBlock> slots_;
  std::uint64_t steps_taken_ = 0;
};

}  // namespace cuda_emulator::ptx
