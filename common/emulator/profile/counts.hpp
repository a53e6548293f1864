// What a profile knows of a launch. A sampled block counts as often as the blocks it stands for.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emulator/profile/portrait.hpp"
#include "emulator/text.hpp"

namespace cuda_emulator::profile {

struct StretchCounts {
  double runs = 0;     // By a warp.
  double lanes = 0;    // Over all runs.
  double longest = 0;  // The runs of each block's busiest warp.
};

enum class Path { global, shared, local, constant };

// Of one statement, in one kind of memory.
struct RequestCounts {
  double requests = 0;
  double lanes = 0;
  double bytes = 0;  // That differ within a request.
  double sectors = 0;
  double lines = 0;
  double cold = 0;    // Requests for something that the warp has not just had.
  double crowds = 0;  // The most lanes with one address, and in one bank, over all requests.
  double bank_crowds = 0;
  std::array<double, 3> wavefronts{};  // As in Cost.
  std::array<double, 3> ideal_wavefronts{};
};

struct RequestKey {
  std::uint32_t statement = 0;
  Path path = Path::global;
  Use use = Use::read;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 that <=> compares with for a pointer.
  auto operator<=>(const RequestKey&) const = default;
};

// The traffic between the blocks and one allocation.
struct RegionCounts {
  struct Flow {
    std::uint64_t lowest = std::numeric_limits<std::uint64_t>::max();  // Offsets of lines.
    std::uint64_t highest = 0;
    double bytes = 0;
    double sectors = 0;  // These three count the first time that a block uses each.
    double pairs = 0;    // Of sectors, which is what DRAM delivers.
    double lines = 0;
  };

  bool is_on_host = false;
  Flow loaded;
  Flow stored;
  // Sectors that a block loads again, by the logarithm of how many lines a warp has used since.
  std::array<double, 20> reloaded{};
};

struct TrafficCounts {
  std::map<std::uint64_t, RegionCounts> regions;  // By Allocation::number.
  double lines_by_block = 0;
  double lines_by_warp = 0;  // More, as far as a block's warps share their lines.
  double atomic_turns = 0;   // A turn serves one lane of each address in one sector.
  double turns_in_hottest_sector = 0;
  double turns_in_hottest_slice = 0;
};

struct LaunchCounts {
  std::uint32_t work = 0;  // Its number.
  std::string symbol;
  std::string name;
  Extent grid{};
  Extent block{};
  std::size_t dynamic_shared_bytes = 0;
  std::uint64_t blocks_watched = 0;
  std::uint64_t blocks_skipped = 0;
  std::optional<std::size_t> same_as{};  // An earlier launch, whose counts stand for these.
  bool is_whole = false;                 // No fault ended it.

  std::map<std::uint32_t, StretchCounts> stretches{};  // By their first statements.
  std::map<std::uint32_t, double> divergences{};
  std::map<RequestKey, RequestCounts> requests{};
  TrafficCounts traffic{};
  std::optional<Portrait> portrait{};
};

}  // namespace cuda_emulator::profile
