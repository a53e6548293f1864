// Shuffles, votes and __syncwarp.
#pragma once

#include <cstdint>
#include <span>

#include "emulator/runtime/grid.hpp"

namespace cuda_emulator {

// Completes each operation whose lanes have all arrived, and says whether there was one. Lanes
// that have left the kernel are not waited for.
bool complete_warp_operations(std::span<Thread> warp, std::uint32_t phase);

}  // namespace cuda_emulator
