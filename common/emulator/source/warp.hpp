// Shuffles, votes and __syncwarp.
#pragma once

#include <span>

#include "emulator/source/thread.hpp"

namespace cuda_emulator {

// Completes each operation whose lanes have all arrived, and says whether there was one. Lanes
// that have left the kernel are not waited for.
bool complete_warp_operations(std::span<Thread> warp, Observer& observer);

}  // namespace cuda_emulator
