#include "emulator/profile/pattern.hpp"

#include <algorithm>
#include <bit>

#include "emulator/runtime/events.hpp"

namespace cuda_emulator::profile {
namespace {

constexpr unsigned banks = 32;
constexpr unsigned bank_bytes = 4;

using Offsets = std::array<std::int64_t, device::warp_size>;

// Whether each lane has the address of the lane that `distance` pairs it with.
bool has_twins(const Offsets& elements, unsigned lanes, unsigned distance) {
  bool all = true;
  for_each_lane(lanes, [&](unsigned lane) {
    const unsigned twin = lane ^ distance;
    all &= (lanes >> twin & 1) == 0 || elements[twin] == elements[lane];
  });
  return all;
}

// A wavefront takes one word from each bank, so wide elements go half or a quarter of a warp at a
// time. Twice as many lanes fit if they share their elements in pairs.
Wavefronts wavefronts_of(const Pattern& pattern, unsigned width) {
  width = std::clamp(width, bank_bytes, 4 * bank_bytes);
  Offsets elements{};
  for (unsigned lane = 0; lane < device::warp_size; ++lane) {
    elements[lane] = pattern.offsets[lane] >> std::countr_zero(width);
  }
  const unsigned in_a_row = line_bytes / width;
  const bool is_paired = width > bank_bytes && (has_twins(elements, pattern.lanes, 1) ||
                                                has_twins(elements, pattern.lanes, 2));
  const unsigned together = is_paired ? 2 * in_a_row : in_a_row;
  Wavefronts wavefronts;
  for (unsigned first = 0; first < device::warp_size; first += together) {
    const unsigned group = pattern.lanes & ~0U >> (device::warp_size - together) << first;
    if (group == 0) continue;
    std::array<std::uint8_t, banks> queued{};
    std::array<Offsets, banks> queues;
    for_each_lane(group, [&](unsigned lane) {
      const unsigned bank = elements[lane] & (in_a_row - 1);
      const auto end = queues[bank].begin() + queued[bank];
      const auto place = std::find(queues[bank].begin(), end, elements[lane]);
      wavefronts.of_lane[lane] = wavefronts.taken + (place - queues[bank].begin());
      if (place == end) queues[bank][queued[bank]++] = elements[lane];
    });
    wavefronts.taken += std::ranges::max(queued);
    ++wavefronts.ideal;
  }
  return wavefronts;
}

}  // namespace

Cost cost_of(const Pattern& pattern) {
  Cost cost;
  Offsets sorted{};
  auto end = sorted.begin();
  std::array<unsigned, banks> in_bank{};
  for_each_lane(pattern.lanes, [&](unsigned lane) {
    *end++ = pattern.offsets[lane];
    ++in_bank[pattern.offsets[lane] >> 2 & (banks - 1)];
  });
  cost.busiest_bank = std::ranges::max(in_bank);
  std::sort(sorted.begin(), end);
  for (auto same = sorted.begin(); same != end; ++cost.addresses) {
    const std::int64_t offset = *same;
    const auto after = std::upper_bound(same, end, offset);
    const auto crowd = static_cast<std::uint8_t>(after - same);
    same = after;
    const std::int64_t start = offset & -line_bytes;
    if (cost.lines.empty() || cost.lines.back().offset != start) cost.lines.push_back({start});
    Cost::Line& line = cost.lines.back();
    // An access is aligned, so it never straddles two sectors.
    const std::int64_t sector = (offset - start) / sector_bytes;
    if ((line.sectors >> sector & 1) == 0) ++cost.sectors;
    line.sectors |= 1U << sector;
    line.crowds[sector] = std::max(line.crowds[sector], crowd);
    cost.largest_crowd = std::max<unsigned>(cost.largest_crowd, crowd);
  }
  cost.wavefronts = {wavefronts_of(pattern, pattern.size), wavefronts_of(pattern, 8),
                     wavefronts_of(pattern, 16)};
  return cost;
}

}  // namespace cuda_emulator::profile
