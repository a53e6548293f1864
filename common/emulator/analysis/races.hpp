// Finds two accesses to one byte that nothing orders, at least one of them a write. It asks whether
// accesses are ordered, never whether they happened to collide.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "emulator/analysis/history.hpp"
#include "emulator/analysis/ordering.hpp"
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
  void on_warp_access(const WarpAccess& access) override;
  void on_copy(const Copy& copy) override;
  void on_stores_done() override {
    if (pending_.allocation != nullptr) finish_write();
  }
  void on_launch(const Launch& launch) override;
  void on_block_begin(const Block& block) override;
  void on_block_barrier(const BlockBarrier& barrier) override;
  void on_warp_barrier(const WarpBarrier& barrier) override { order_.on_warp_barrier(barrier); }
  void on_fence(const Fence& fence) override { order_.on_fence(fence); }

  // Whether a kernel's thread is about to read what another thread stored.
  bool reads_from_another(const Access& access) const {
    const History* history = history_of(*access.allocation);
    if (history == nullptr) return false;
    const Touch& writer = history->last_write(access.allocation->offset_of(access.address));
    return writer && (writer.thread != access.thread.in_block ||
                      order_.span_of(writer).block != access.thread.block->index);
  }

 private:
  class Recorder;
  enum Kind { in_shared, in_global, with_host, between_streams, kinds };

  // A store is announced before it is made, so whether it changes anything is known only later.
  struct PendingWrite {
    const Allocation* allocation = nullptr;
    std::size_t offset = 0;
    Touch touch;
    std::vector<std::uint16_t> old_values;  // 256 where the byte was unwritten.
  };

  // An instruction, or the purpose of an access that was made for the program.
  using Origin = std::pair<std::uint32_t, const char*>;

  History* history_of(const Allocation& allocation) const {
    return allocation.slot < histories_.size() ? histories_[allocation.slot].get() : nullptr;
  }
  Touch touch_of(Origin origin, Use use, Manner manner = Manner::plain);
  std::uint32_t new_place(Origin origin);
  void finish_write();
  void stop_if_out_of_epochs();

  void report(const Allocation& allocation, AddressRange bytes, Touch earlier, Touch later);
  Scene scene_of(const Allocation& allocation, AddressRange bytes, Touch earlier,
                 Touch later) const;
  void report_giving_up();
  std::optional<Diagnosis> race_with_message(const std::string& object, Touch one,
                                             Touch other) const;
  Diagnosis race_of(Kind kind, const Allocation& allocation, Touch earlier, Touch later) const;
  Diagnosis race_in_launch(bool shared, const std::string& object, Touch earlier,
                           Touch later) const;
  Witness issuer_of(Touch touch, const std::string& object) const;
  bool usually_waits(Touch earlier, Touch later) const;
  bool is_by_host(Touch touch) const { return order_.span_of(touch).work == 0; }

  const Allocations& allocations_;
  const Streams& streams_;
  Findings& findings_;

  Ordering order_{streams_};
  std::vector<std::unique_ptr<History>> histories_;  // By Allocation::slot.
  PendingWrite pending_;
  const Launch* launch_ = nullptr;
  std::array<bool, kinds> reported_{};

  std::vector<Origin> origins_{{}};  // By Touch::place.
  std::map<Origin, std::uint32_t> places_;
  std::array<std::uint32_t, 1024> recent_places_{};
};

}  // namespace cuda_emulator
