#include "emulator/profile/portrait.hpp"

#include <algorithm>

#include "emulator/runtime/allocations.hpp"

namespace cuda_emulator::profile {
namespace {

constexpr std::size_t most_runs = 300;         // Of a warp.
constexpr unsigned most_steps = 64;            // Of one statement in one warp.
constexpr std::size_t most_requests = 12'000;  // Then only each statement's first is kept.

}  // namespace

Portrait::Portrait(const Block& portrayed)
    : block(portrayed.index), runs((portrayed.size + device::warp_size - 1) / device::warp_size) {}

void Portrait::add(const Stretch& stretch) {
  std::vector<Run>& own = runs[stretch.warp];
  if (own.size() < most_runs) return own.push_back({stretch.first_statement, stretch.lanes});
  lacks_runs = true;
}

void Portrait::add(const WarpAccess& access, std::uintptr_t start, const Pattern& pattern) {
  // Each warp has its own share, since warps run one after another here.
  const unsigned allowed =
      requests.size() * runs.size() < most_requests * (access.warp + 1) ? most_steps : 1;
  if (kept_[{access.statement, access.warp}]++ >= allowed) {
    lacks_requests = true;
    kept_[{access.statement, access.warp}] = most_steps;  // The steps that are kept have no gap.
    return;
  }
  const Allocation& memory = *access.allocation;
  auto region = std::ranges::find(regions, memory.number, &Region::allocation);
  if (region == regions.end()) {
    region = regions.insert(
        region, {memory.number, memory.name, memory.size, memory.space == Space::shared});
  }
  requests.push_back({access.warp, access.statement, barriers_passed, access.use,
                      static_cast<std::size_t>(region - regions.begin()),
                      static_cast<std::int64_t>(memory.offset_of(start)),
                      patterns.emplace(pattern, patterns.size()).first->second});
}

}  // namespace cuda_emulator::profile
