// What one block did, step by step, for pictures. Each part is cut off at a size that a page can
// hold.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "emulator/profile/pattern.hpp"
#include "emulator/runtime/events.hpp"

namespace cuda_emulator::profile {

struct Portrait {
  struct Region {
    std::uint64_t allocation = 0;
    std::string name;
    std::size_t bytes = 0;
    bool is_shared = false;
  };
  struct Request {
    std::uint32_t warp = 0;
    std::uint32_t statement = 0;
    std::uint32_t barriers_passed = 0;
    Use use = Use::read;
    std::size_t region = 0;
    std::int64_t start = 0;  // In the region.
    std::size_t pattern = 0;
  };
  struct Run {
    std::uint32_t first_statement = 0;
    unsigned lanes = 0;
  };

  explicit Portrait(const Block& portrayed);
  void add(const Stretch& stretch);
  void add(const WarpAccess& access, std::uintptr_t start, const Pattern& pattern);

  std::uint64_t block = 0;
  std::uint32_t barriers_passed = 0;
  bool lacks_requests = false;
  bool lacks_runs = false;
  std::vector<Region> regions;
  std::map<Pattern, std::size_t> patterns;  // With their numbers.
  std::vector<Request> requests;
  std::vector<std::vector<Run>> runs;  // By warp.

 private:
  std::map<std::pair<std::uint32_t, std::uint32_t>, unsigned> kept_;  // By statement and warp.
};

}  // namespace cuda_emulator::profile
