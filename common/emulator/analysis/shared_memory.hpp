// Holds shared memory to its rules: each block finds it full of junk, and may have only so much.
#pragma once

#include <algorithm>
#include <vector>

#include "emulator/runtime/allocations.hpp"
#include "emulator/runtime/events.hpp"
#include "emulator/runtime/findings.hpp"

namespace cuda_emulator {

class SharedMemory final : public Observer {
 public:
  SharedMemory(const Options& options, const Allocations& allocations, Findings& findings)
      : options_(options), allocations_(allocations), findings_(findings) {}

  void on_block_begin(const Block& /*block*/) override { claimed_.clear(); }
  void on_shared_declared(const Block& block, Allocation& variable) override {
    if (std::find(claimed_.begin(), claimed_.end(), &variable) == claimed_.end()) {
      claim(block, variable);
    }
  }
  // A variable outside all functions is declared before any block runs.
  void on_access(const Access& access) override {
    if (access.allocation != nullptr && access.allocation->space == Space::shared) {
      on_shared_declared(*access.thread.block, *access.allocation);
    }
  }
  void on_block_barrier(const BlockBarrier& /*barrier*/) override { scramble_if_asked(); }
  void on_warp_barrier(const WarpBarrier& /*barrier*/) override { scramble_if_asked(); }

 private:
  void claim(const Block& block, Allocation& variable) {
    allocations_.fill_with_junk(variable, 0, variable.size);
    claimed_.push_back(&variable);
    std::size_t total = block.launch->shared_bytes;
    for (const Allocation* each : claimed_) total += each->storage ? 0 : each->size;
    if (total > block.launch->shared_limit) fault_too_much(total, block.launch->shared_limit);
  }
  void scramble_if_asked() const {
    if (!options_.scramble_shared) return;
    for (Allocation* variable : claimed_) allocations_.fill_with_junk(*variable, 0, variable->size);
  }
  [[noreturn]] void fault_too_much(std::size_t total, std::size_t limit) const;

  const Options& options_;
  const Allocations& allocations_;
  Findings& findings_;
  std::vector<Allocation*> claimed_;  // By the running block.
};

}  // namespace cuda_emulator
