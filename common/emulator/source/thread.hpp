// One thread of the running block.
#pragma once

#include <cstdint>

#include "emulated/device_threads.h"
#include "emulator/runtime/events.hpp"
#include "emulator/source/passes.hpp"

namespace cuda_emulator {

struct Thread {
  enum class State { ready, at_barrier, in_warp_operation, finished };

  ThreadId id;
  uint3 index{};
  State state = State::ready;
  Passes passes;

  // Where it waits, what it brought, and then what it is given.
  std::uint32_t waiting_at = 0;
  abi::WarpOperation operation = abi::WarpOperation::sync;
  unsigned mask = 0;
  std::uint64_t value = 0;
  int argument = 0;
  int width = 0;
  std::uint64_t result = 0;

  // The place that it last read in a way that may be a wait, and how often it found that value.
  const void* polled = nullptr;
  std::uint64_t polled_value = 0;
  std::uint32_t polls = 0;

  unsigned lane() const { return id.lane(); }
};

}  // namespace cuda_emulator
