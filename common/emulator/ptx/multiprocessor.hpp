// Runs blocks of a grid on one host thread.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "emulator/ptx/warp.hpp"
#include "emulator/runtime/describe.hpp"

namespace cuda_emulator::ptx {

// One block runs at a time. Only when all that are resident wait for others is another let in.
class Multiprocessor {
 public:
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
    // The runtime has seen to it that a cooperative launch fits.
    const std::size_t max_resident = grid.workspace != 0 ? blocks : device::max_checked_blocks;
    std::vector<ResidentBlock*> running;
    std::vector<ResidentBlock*> idle;
    steps_taken_ = 0;
    do {
      // A block that waits may be waiting for one beyond the end of this stint.
      const std::uint64_t end = running.empty() ? grid.end_block : blocks;
      if (const auto index = running.size() < max_resident ? claim(grid, end) : std::nullopt) {
        if (idle.empty()) idle.push_back(&prepared(running.size(), grid));
        running.push_back(idle.back());
        idle.pop_back();
        running.back()->start(*index);
      }
      std::erase_if(running, [&](ResidentBlock* block) {
        if (!block->run()) return false;
        idle.push_back(block);
        steps_taken_ = 0;
        return true;
      });
    } while ((!running.empty() || grid.next_block < grid.end_block) && !grid.is_abandoned);
  }

  static std::optional<std::uint64_t> claim(Grid& grid, std::uint64_t end) {
    for (std::uint64_t index = grid.next_block; index < end;) {
      if (grid.next_block.compare_exchange_weak(index, index + 1)) return index;
    }
    return std::nullopt;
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
