// Finds a cudaMemset that was meant to set numbers, once a kernel reads what it made of one.
#pragma once

#include <algorithm>

#include "emulator/runtime/allocations.hpp"
#include "emulator/runtime/events.hpp"
#include "emulator/runtime/findings.hpp"

namespace cuda_emulator {

class DoubtfulFills final : public Observer {
 public:
  explicit DoubtfulFills(Findings& findings) : findings_(findings) {}

  void on_access(const Access& access) override {
    if (access.allocation == nullptr || !access.allocation->doubtful_fill) return;
    if (access.use != Use::read || access.size < sizeof(int) || access.thread.is_host()) return;
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(access.address);
    const auto is_filled = [&](auto byte) {
      return byte == access.allocation->doubtful_fill->value;
    };
    if (std::all_of(bytes, bytes + access.size, is_filled)) report(access);
  }
  void on_warp_access(const WarpAccess& access) override {
    if (access.allocation->doubtful_fill) on_access(access.of(__builtin_ctz(access.lanes)));
  }

 private:
  void report(const Access& access);

  Findings& findings_;
};

}  // namespace cuda_emulator
