// Which code may touch which memory. A forbidden access is a fault.
#pragma once

#include "emulator/runtime/allocations.hpp"
#include "emulator/runtime/events.hpp"
#include "emulator/runtime/findings.hpp"
#include "emulator/runtime/program.hpp"
#include "emulator/runtime/streams.hpp"

namespace cuda_emulator {

class Bounds final : public Observer {
 public:
  Bounds(const Program& program, const Allocations& allocations, Findings& findings)
      : program_(program), allocations_(allocations), findings_(findings) {}

  void on_access(const Access& access) override {
    if (!is_plainly_allowed(access)) check(access);
  }
  void on_copy(const Copy& copy) override;

 private:
  // Nearly every access is, and then needs no more thought.
  bool is_plainly_allowed(const Access& access) const {
    const Allocation* allocation = access.allocation;
    if (allocation == nullptr) {
      return access.thread.is_host() && access.address >= null_page_bytes;
    }
    if (allocation->freed || !allocation->holds(access.address, access.size)) return false;
    const Space space = allocation->space;
    if (access.thread.is_host()) return !allocation->is_on_device() || space == Space::managed;
    return !is_misaligned(access) && allocation->is_open_to(device_of(access), access.use);
  }
  static int device_of(const Access& access) {
    return access.thread.block->launch->work.operation.device;
  }
  static bool is_misaligned(const Access& access) {
    return access.must_be_aligned && (access.address & (access.size - 1)) != 0;
  }

  void check(const Access& access) const;
  void check_on_host(const Access& access, const Allocation& allocation) const;
  void check_in_kernel(const Access& access, const Allocation& allocation) const;
  void check_untracked_in_kernel(const Access& access) const;
  void check_extent(const Access& access, const Allocation& allocation) const;
  void check_queued(const Copy& copy, const Allocation* allocation, std::uintptr_t address) const;

  [[noreturn]] void fault(const Access& access, Incident incident) const;
  [[noreturn]] void fault_out_of_bounds(const Access& access, const Allocation& allocation) const;
  [[noreturn]] void fault_host_memory(const Access& access, const std::string& what,
                                      std::vector<Witness> story = {}) const;

  static constexpr std::uintptr_t null_page_bytes = 1 << 20;

  const Program& program_;
  const Allocations& allocations_;
  Findings& findings_;
};

}  // namespace cuda_emulator
