// Finds two accesses to one byte that nothing orders, at least one of them a write.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emulator/analysis/history.hpp"
#include "emulator/runtime/allocations.hpp"
#include "emulator/runtime/events.hpp"
#include "emulator/runtime/findings.hpp"
#include "emulator/runtime/streams.hpp"

namespace cuda_emulator {

class Races final : public Observer {
 public:
  Races(const Allocations& allocations, const Streams& streams, Findings& findings)
      : allocations_(allocations), streams_(streams), findings_(findings) {}

  void on_expose(const Allocation& allocation) override;
  void on_release(const Allocation& allocation) override;
  void on_access(const Access& access) override;
  void on_copy(const Copy& copy) override;
  void on_stores_done() override {
    if (pending_.allocation != nullptr) finish_write();
  }
  void on_launch(const Launch& launch) override;
  void on_block_begin(const Block& block) override;
  void on_block_barrier(const BlockBarrier& /*barrier*/) override { barrier_phase_ = ++phase_; }
  void on_warp_barrier(const WarpBarrier& barrier) override;

  // Whether a kernel's thread is about to read what another thread stored.
  bool reads_from_another(const Access& access) const {
    const History* history = history_of(*access.allocation);
    if (history == nullptr) return false;
    const Touch& writer = history->last_write(access.allocation->offset_of(access.address));
    return writer && writer.thread != access.thread.in_grid();
  }

 private:
  class Ordering;
  enum Kind { in_shared, in_global, with_host, between_streams, kinds };

  // A store is announced before it is made, so whether it changes anything is known only later.
  struct PendingWrite {
    const Allocation* allocation = nullptr;
    std::size_t offset = 0;
    Touch touch;
    ThreadId thread;
    std::vector<std::uint16_t> old_values;  // 256 where the byte was unwritten.
  };

  // Whether another operation is over before this one begins. That never changes, so it is kept.
  struct KnownOrder {
    std::uint32_t earlier = 0;
    std::uint32_t later = 0;
    bool is_ordered = false;
  };

  History* history_of(const Allocation& allocation) const {
    return allocation.slot < histories_.size() ? histories_[allocation.slot].get() : nullptr;
  }
  Touch touch_by(const Work* work, std::uint32_t instruction, Use use) const;
  Touch touch_of(const Access& access);
  bool is_over_before(std::uint32_t earlier, std::uint32_t later);
  void record_read(const Allocation& allocation, std::uintptr_t address, std::size_t size,
                   const Touch& touch, ThreadId thread);
  void finish_write();

  void report(const Allocation& allocation, const Touch& earlier, const Touch& later);
  Diagnosis race_of(Kind kind, const Allocation& allocation, const Touch& earlier,
                    const Touch& later) const;
  Diagnosis race_in_launch(bool shared, const std::string& object, const Touch& earlier,
                           const Touch& later) const;
  Witness issuer_of(const Touch& touch, const std::string& object) const;

  const Allocations& allocations_;
  const Streams& streams_;
  Findings& findings_;

  std::vector<std::unique_ptr<History>> histories_;  // By Allocation::slot.
  PendingWrite pending_;
  std::vector<const char*> purposes_;  // A Touch::instruction below their number is an index here.
  std::array<KnownOrder, 16> known_orders_{};
  std::array<bool, kinds> reported_{};

  Block block_;
  std::uint32_t phase_ = 0;
  std::uint32_t barrier_phase_ = 0;
  // For each thread and each lane of its warp, the phase in which the two last left a __syncwarp.
  std::vector<std::array<std::uint32_t, device::warp_size>> met_lane_;
};

}  // namespace cuda_emulator
