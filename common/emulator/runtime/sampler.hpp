// Chooses the blocks of a launch that observers see, where all of them would take too long.
#pragma once

#include <cstdint>
#include <string_view>

#include "emulator/runtime/events.hpp"

namespace cuda_emulator {

struct SampledLaunch {
  const Launch& launch;
  std::string_view symbol;     // The kernel's name in PTX.
  std::string_view arguments;  // Their bytes, with zeros in place of each pointer.
  bool may_wait_for_blocks = false;
  bool is_cooperative = false;
};

// Blocks that follow each other, and what becomes of them.
struct Stint {
  enum Fate { watched, unwatched, skipped };

  std::uint64_t end = 0;
  Fate fate = watched;
  std::uint64_t cores_wanted = 1;
};

class Sampler {
 public:
  Sampler() = default;
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  virtual ~Sampler() = default;

  virtual void begin(const SampledLaunch& launch) = 0;
  // Blocks stay in order, since one may wait for those before it.
  virtual Stint next(std::uint64_t first_block) = 0;
  virtual void end() = 0;
};

}  // namespace cuda_emulator
