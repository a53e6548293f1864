#include "emulator/profile/traffic.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "emulator/runtime/allocations.hpp"

namespace cuda_emulator::profile {
namespace {

// L2 spreads addresses over its slices in pieces of this size.
constexpr std::uintptr_t slice_bytes = 512;

int pairs_among(unsigned sectors) { return ((sectors & 3) != 0) + ((sectors & 12) != 0); }

void add_first_use(RegionCounts::Flow& flow, unsigned before, unsigned now, double weight) {
  if ((now & ~before) == 0) return;
  flow.sectors += weight * std::popcount(now & ~before);
  flow.pairs += weight * (pairs_among(before | now) - pairs_among(before));
  flow.lines += weight;
}

}  // namespace

void Traffic::begin_block(const Block& block) {
  if (block.slot >= caches_.size()) caches_.resize(block.slot + 1);
  Cache& cache = caches_[block.slot];
  // Clearing takes as long as the table has ever been large.
  if (cache.lines.bucket_count() > 8 * cache.lines.size() + 1024) cache = {};
  cache.lines.clear();
  cache.clocks = {};
}

bool Traffic::add(const WarpAccess& access, std::uintptr_t start, const Cost& cost, double weight) {
  const Allocation& memory = *access.allocation;
  RegionCounts& region = counts_.regions[memory.number];
  region.is_on_host = !memory.is_on_device();
  RegionCounts::Flow& flow = access.use == Use::read ? region.loaded : region.stored;
  flow.lowest = std::min<std::uint64_t>(flow.lowest, start + cost.lines.front().offset);
  flow.highest = std::max<std::uint64_t>(flow.highest, start + cost.lines.back().offset);
  flow.bytes += weight * cost.addresses * static_cast<double>(access.size);

  Cache& cache = caches_[access.block->slot];
  std::uint32_t& clock = cache.clocks[access.warp];
  bool is_cold = false;
  for (const Cost::Line& asked : cost.lines) {
    const auto [entry, is_new] = cache.lines.try_emplace(start + asked.offset);
    Line& line = entry->second;
    const bool is_new_to_warp = is_new || line.warp != access.warp;
    counts_.lines_by_block += is_new ? weight : 0;
    counts_.lines_by_warp += is_new_to_warp ? weight : 0;
    const std::uint32_t distance = std::max(clock, line.used_at) - std::min(clock, line.used_at);
    if (access.use == Use::read) {
      const unsigned present = line.loaded | line.stored;
      add_first_use(flow, present, asked.sectors, weight);
      region
          .reloaded[std::min<std::size_t>(std::bit_width(distance), region.reloaded.size() - 1)] +=
          weight * std::popcount(asked.sectors & present);
      // What another warp asks for at the same time is still on its way.
      is_cold |=
          (asked.sectors & ~present) != 0 || (is_new_to_warp && distance <= cost.lines.size());
      line.loaded |= asked.sectors;
    } else {
      add_first_use(flow, line.stored, asked.sectors, weight);
      line.stored |= asked.sectors;
    }
    if (access.use == Use::atomic) add_atomics(*access.block, entry->first, asked, weight);
    line.warp = access.warp;
    line.used_at = clock++;
  }
  return is_cold;
}

void Traffic::add_atomics(const Block& block, std::uintptr_t address, const Cost::Line& line,
                          double weight) {
  for (const double turns : line.crowds) {
    if (turns > 0) {
      counts_.atomic_turns += weight * turns;
      for (Spot* spot : {&sectors_[address], &slices_[address / slice_bytes]}) {
        spot->turns += turns;
        spot->weighted_turns += weight * turns;
        if (std::exchange(spot->last_block, block.index) != block.index) ++spot->blocks;
      }
    }
    address += sector_bytes;
  }
}

// The blocks that were not watched come to the same address only if many that were watched did.
double Traffic::hottest(const Spots& spots, std::uint64_t blocks_watched) {
  double most = 0;
  for (const auto& [address, spot] : spots) {
    const bool is_common = spot.blocks >= std::min(blocks_watched, 3 + blocks_watched / 8);
    most = std::max(most, is_common ? spot.weighted_turns : spot.turns);
  }
  return most;
}

TrafficCounts Traffic::take(std::uint64_t blocks_watched) {
  counts_.turns_in_hottest_sector = hottest(std::exchange(sectors_, {}), blocks_watched);
  counts_.turns_in_hottest_slice = hottest(std::exchange(slices_, {}), blocks_watched);
  return std::exchange(counts_, {});
}

}  // namespace cuda_emulator::profile
