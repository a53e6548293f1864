// Counts what kernels do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/runtime/grid.hpp"
#include "emulator/runtime/history.hpp"
#include "emulator/trace.hpp"

namespace cuda_emulator {

class Counter {
 public:
  void count_access(Thread& thread, Space space, std::uintptr_t address, std::size_t size,
                    const Access& access);
  void count_step(const Thread& thread, std::uint32_t address);
  void finish_block(std::span<const Thread> threads);
  std::vector<PathMark> take_paths();

 private:
  // The lanes of a warp that run one instruction for the nth time make one request together.
  struct WarpInstruction {
    std::array<std::uint32_t, device::warp_size> times_run{};
    std::vector<std::vector<std::uintptr_t>> sectors_of_request;
  };

  void count_sectors(const Thread& thread, std::uintptr_t address, std::size_t size,
                     std::uint32_t instruction);

  std::unordered_map<std::uint64_t, WarpInstruction> instructions_;
  std::vector<std::uint64_t> visitors_;  // By address in the program.
};

}  // namespace cuda_emulator
