// Follows global memory beyond the request: what a block has had before, and where atomics meet.
// It knows no cache's size. It counts distances, from which the hits of any cache follow.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <unordered_map>

#include "emulator/profile/counts.hpp"
#include "emulator/profile/pattern.hpp"

namespace cuda_emulator::profile {

class Traffic {
 public:
  void begin_block(const Block& block);
  // Returns whether the warp asks for anything that it has not just had.
  bool add(const WarpAccess& access, std::uintptr_t start, const Cost& cost, double weight);
  // Ends a launch.
  TrafficCounts take(std::uint64_t blocks_watched);

 private:
  struct Line {
    std::uint32_t used_at = 0;  // By the clock of that warp.
    std::uint8_t warp = 0;
    std::uint8_t loaded = 0;  // A bit for each sector.
    std::uint8_t stored = 0;
  };
  // A block's warps take turns here and run side by side on a GPU, so each has its own clock. It
  // counts the lines that the warp has used.
  struct Cache {
    std::unordered_map<std::uintptr_t, Line> lines;
    std::array<std::uint32_t, device::max_block_threads / device::warp_size> clocks{};
  };
  struct Spot {
    double turns = 0;
    double weighted_turns = 0;
    std::uint64_t blocks = 0;
    std::uint64_t last_block = ~std::uint64_t{0};
  };
  using Spots = std::unordered_map<std::uintptr_t, Spot>;

  void add_atomics(const Block& block, std::uintptr_t address, const Cost::Line& line,
                   double weight);
  static double hottest(const Spots& spots, std::uint64_t blocks_watched);

  TrafficCounts counts_;
  std::deque<Cache> caches_;  // By Block::slot.
  Spots sectors_;
  Spots slices_;
};

}  // namespace cuda_emulator::profile
