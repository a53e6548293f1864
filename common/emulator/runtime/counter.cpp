#include "emulator/runtime/counter.hpp"

#include <algorithm>

#include "emulator/runtime/machine.hpp"

namespace cuda_emulator {

void Counter::count_access(Thread& thread, Space space, std::uintptr_t address, std::size_t size,
                           const Access& access) {
  KernelCounts& counts = machine.grid.work().operation.counts;
  if (space == Space::constant) return;
  if (space == Space::shared) {
    ++(access.is_write ? counts.shared_stores : counts.shared_loads);
    if (access.is_write) counts.shared_bytes_stored += size;
    return;
  }
  if (space == Space::pinned || space == Space::heap) ++counts.host_accesses;
  ++thread.accesses;
  if (access.is_atomic) {
    ++counts.global_atomics;
    return;
  }
  ++(access.is_write ? counts.global_stores : counts.global_loads);
  (access.is_write ? counts.global_bytes_stored : counts.global_bytes_loaded) += size;
  if (machine.options.count_sectors) count_sectors(thread, address, size, access.address);
}

void Counter::count_sectors(const Thread& thread, std::uintptr_t address, std::size_t size,
                            std::uint32_t instruction) {
  KernelCounts& counts = machine.grid.work().operation.counts;
  const std::uint64_t warp = thread.in_block / device::warp_size;
  WarpInstruction& seen = instructions_[warp << 32 | instruction];
  const std::uint32_t request = seen.times_run[thread.lane()]++;
  if (request == seen.sectors_of_request.size()) {
    seen.sectors_of_request.emplace_back();
    ++counts.warp_requests;
  }
  std::vector<std::uintptr_t>& sectors = seen.sectors_of_request[request];
  const std::uintptr_t last = (address + size - 1) / device::sector_bytes;
  for (std::uintptr_t sector = address / device::sector_bytes; sector <= last; ++sector) {
    if (std::find(sectors.rbegin(), sectors.rend(), sector) != sectors.rend()) continue;
    sectors.push_back(sector);
    ++counts.sectors;
  }
}

void Counter::count_step(const Thread& thread, std::uint32_t address) {
  if (address >= visitors_.size()) visitors_.resize(address + 1);
  // Scrambled, so that different sets of threads do not add up to the same number.
  std::uint64_t hash = (thread.in_grid + 1ULL) * 0x9E3779B97F4A7C15;
  hash = (hash ^ (hash >> 32)) * 0xBF58476D1CE4E5B9;
  visitors_[address] += hash ^ (hash >> 29);
}

void Counter::finish_block(std::span<const Thread> threads) {
  std::uint64_t& busiest = machine.grid.work().operation.counts.busiest_thread_accesses;
  for (const Thread& thread : threads) busiest = std::max(busiest, thread.accesses);
  if (!instructions_.empty()) instructions_.clear();
}

std::vector<PathMark> Counter::take_paths() {
  std::vector<PathMark> marks;
  for (std::uint32_t address = 0; address < visitors_.size(); ++address) {
    if (visitors_[address] != 0) marks.push_back({address, visitors_[address]});
  }
  visitors_.clear();
  return marks;
}

}  // namespace cuda_emulator
