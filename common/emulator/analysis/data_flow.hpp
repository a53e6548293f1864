// Under Options::follow_data, weighs what kernels load and store, and notes what the host moves.
// Counts alone cannot tell work from copying.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "emulator/runtime/events.hpp"
#include "emulator/runtime/runtime.hpp"
#include "emulator/trace.hpp"

namespace cuda_emulator {

class DataFlow final : public Observer {
 public:
  explicit DataFlow(const Runtime& runtime) : runtime_(runtime) {}

  void on_launch(const Launch& launch) override { counts_ = &launch.work.operation.counts; }
  void on_access(const Access& access) override {
    if (runtime_.options.follow_data && access.allocation != nullptr) follow(access);
  }
  void on_warp_access(const WarpAccess& access) override {
    if (!runtime_.options.follow_data) return;
    for_each_lane(access.lanes, [&](std::uint32_t lane) { follow(access.of(lane)); });
    on_stores_done();
  }
  void on_stores_done() override {
    if (stored_.size != 0) counts_->ones_stored += ones_in(std::exchange(stored_, {}));
  }
  void on_copy(const Copy& copy) override {
    if (!runtime_.options.follow_data || copy.target == nullptr) return;
    if (copy.work == nullptr) {
      note_host_store(copy.instruction, *copy.target, copy.size);
    } else if (copy.work->operation.kind == OperationKind::local_copy &&
               !copy.target->is_on_device()) {
      host_stores_.push_back({copy.target->space, copy.size, copy.work->operation.site});
    } else {
      return;
    }
    host_bytes_loaded_ += copy.size;
  }
  void on_trace_taken(Trace& trace) override {
    trace.host_stores = std::exchange(host_stores_, {});
    trace.host_bytes_loaded = std::exchange(host_bytes_loaded_, 0);
    by_instruction_.clear();
  }

 private:
  static std::uint64_t ones_in(AddressRange range) {
    std::uint64_t ones = 0;
    for (std::uintptr_t at = range.begin; at < range.end(); ++at) {
      ones += std::popcount(*reinterpret_cast<const std::uint8_t*>(at));
    }
    return ones;
  }

  [[gnu::noinline]] void follow(const Access& access) {
    const Space space = access.allocation->space;
    if (access.purpose != nullptr || space == Space::shared || space == Space::constant) return;
    if (access.thread.is_host() && access.use == Use::read) {
      host_bytes_loaded_ += access.size;
    } else if (access.thread.is_host()) {
      note_host_store(access.instruction, *access.allocation, access.size);
    } else if (access.use == Use::read) {
      counts_->ones_loaded += ones_in({access.address, access.size});
    } else if (access.use == Use::write) {
      on_stores_done();
      stored_ = {access.address, access.size};  // Its value arrives only after this event.
    }
  }

  void note_host_store(std::uint32_t instruction, const Allocation& target, std::size_t size) {
    const auto [known, is_new] = by_instruction_.try_emplace(instruction, host_stores_.size());
    if (is_new) host_stores_.push_back({target.space, 0, runtime_.call_site()});
    host_stores_[known->second].bytes += size;
  }

  const Runtime& runtime_;
  KernelCounts* counts_ = nullptr;
  AddressRange stored_;
  std::vector<Resource> host_stores_;
  std::map<std::uint32_t, std::size_t> by_instruction_;
  std::uint64_t host_bytes_loaded_ = 0;
};

}  // namespace cuda_emulator
