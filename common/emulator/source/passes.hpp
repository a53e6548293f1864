// Follows a thread through its loops and calls. On a GPU the lanes of a warp make an access
// together when they are in the same round of each loop, however often each has made it before.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace cuda_emulator {

// It counts on unoptimised code, in which a loop is one range of addresses that a jump leads back
// into, and a function's stack pointer is the same at the start of each of its steps.
class Passes {
 public:
  using LoopEnds = std::unordered_map<std::uint32_t, std::uint32_t>;  // By their first addresses.

  void start() { levels_.clear(); }

  void step(std::uint32_t address, std::uintptr_t stack, LoopEnds& ends) {
    while (!levels_.empty() && levels_.back().stack < stack) levels_.pop_back();
    if (levels_.empty() || levels_.back().stack != stack) {
      return levels_.push_back({.stack = stack, .at = address});
    }
    const std::uint32_t from = levels_.back().at;
    while (levels_.back().is_loop() &&
           (address < levels_.back().first || address > levels_.back().last)) {
      levels_.pop_back();
    }
    if (address <= from) {
      if (levels_.back().first != address) levels_.push_back({.stack = stack, .first = address});
      Level& loop = levels_.back();
      ++loop.round;
      if (loop.last < from) loop.last = ends[address] = std::max(ends[address], from);
    }
    levels_.back().at = address;
  }

  std::uint64_t digest() const {
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < levels_.size(); ++i) {
      // Where a function is matters only if it is making a call. Else the access itself says that.
      const bool calls = i + 1 < levels_.size() && !levels_[i + 1].is_loop();
      const std::uint64_t place = calls ? levels_[i].at : 0;
      hash = (hash + (place << 32 | levels_[i].round) + 1) * 0x9E3779B97F4A7C15;
      hash ^= hash >> 29;
    }
    return hash;
  }

 private:
  // A function, or a loop in the function below it.
  struct Level {
    std::uintptr_t stack = 0;
    std::uint32_t at = 0;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t round = 0;

    bool is_loop() const { return first != 0; }
  };

  std::vector<Level> levels_;
};

}  // namespace cuda_emulator
