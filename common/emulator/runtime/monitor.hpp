// Checks every access to memory: may this code touch this byte, and is it ordered with the others?
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "emulator/runtime/allocations.hpp"
#include "emulator/runtime/history.hpp"
#include "emulator/runtime/streams.hpp"

namespace cuda_emulator {

enum class Use { read, write, atomic };

class Monitor {
 public:
  // An access that the running code, a kernel's thread or the host, is about to make.
  void access(std::uintptr_t address, std::size_t size, Use use, const void* return_address,
              bool must_be_aligned);
  // The same for the process that hosts the program. It leaves unwritten bytes to the caller.
  void access_for(const char* purpose, std::uintptr_t address, std::size_t size, Use use);

  // A hook runs before its store, so whether a store changed anything is known only afterwards.
  // This finishes the last one, and must come before anybody else touches memory.
  void settle() {
    if (pending_.allocation != nullptr) finish_write();
  }

  // These move the bytes too, so that a copy of unwritten memory is itself unwritten. `work` is
  // the stream's operation, or null for the host.
  void copy(const Work* work, void* to, const void* from, std::size_t size,
            const void* return_address = nullptr);
  void fill(const Work& work, void* to, int value, std::size_t size);

  // Gives a shared variable to the running block, full of junk, unless it has it already.
  void claim_shared(Allocation& allocation);
  void barrier_passed();

  std::string host_name() const { return purpose_ != nullptr ? "the course" : "the host"; }
  // Says who made an earlier access: "thread (1, 0)", "cudaMemcpyAsync in stream 2".
  Witness witness(const Access& access, const std::string& object, bool name_block) const;

 private:
  class Ordering;
  struct PendingWrite {
    Allocation* allocation = nullptr;
    std::size_t offset = 0;
    Access access;
    std::vector<std::uint16_t> old_values;  // 256 where the byte was unwritten.
  };

  Access host_access(std::uint32_t address, Use use) const;
  void record(Allocation& allocation, std::uintptr_t address, std::size_t size,
              const Access& access);
  void record_read(Allocation& allocation, std::size_t offset, std::size_t size,
                   const Access& access, const Ordering& before);
  void record_transfer(Allocation& target, std::size_t offset, const std::uint8_t* values,
                       std::size_t size, const Access& access, const Ordering& before);
  void finish_write();
  void report_race(const Allocation& allocation, const Access& earlier, const Access& later) const;

  PendingWrite pending_;
  const char* purpose_ = nullptr;
  std::vector<const char*> purposes_;  // An Access::address below their number is an index here.
  std::vector<Allocation*> shared_in_block_;
  std::uint64_t shared_block_stamp_ = 0;
};

}  // namespace cuda_emulator
