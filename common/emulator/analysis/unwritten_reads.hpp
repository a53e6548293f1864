// Finds reads of memory that still holds the junk that it started with.
#pragma once

#include <array>
#include <cstddef>

#include "emulator/runtime/allocations.hpp"
#include "emulator/runtime/events.hpp"
#include "emulator/runtime/findings.hpp"

namespace cuda_emulator {

class UnwrittenReads final : public Observer {
 public:
  UnwrittenReads(const Allocations& allocations, Findings& findings)
      : allocations_(allocations), findings_(findings) {}

  // The hosting process asks about the bytes that it reads, and draws its own conclusions.
  void on_access(const Access& access) override {
    if (access.allocation == nullptr || access.use == Use::write || access.purpose != nullptr) {
      return;
    }
    const std::size_t first = access.allocation->offset_of(access.address);
    for (std::size_t offset = first; offset < first + access.size; ++offset) {
      if (!allocations_.is_unwritten(*access.allocation, offset)) continue;
      // The host reads a struct's padding all the time, which must not hide what a kernel does.
      Kind kind = access.allocation->space == Space::shared ? shared : global;
      if (access.thread.is_host()) kind = host;
      if (!reported_[kind]) report(kind, *access.allocation, offset);
      return;
    }
  }

 private:
  enum Kind { global, shared, host, kinds };

  void report(Kind kind, const Allocation& allocation, std::size_t offset);

  const Allocations& allocations_;
  Findings& findings_;
  std::array<bool, kinds> reported_{};
};

}  // namespace cuda_emulator
