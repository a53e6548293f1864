#pragma once

#include "life/geometry.hpp"

namespace life::app {

// Throws std::runtime_error if this many bytes cannot be had. Linux grants almost any request, and
// kills the program when it uses the memory; this says why beforehand. The count is a double
// because the largest boards overflow 64 bits.
// `processes` on this machine each need as much.
void require_memory(double bytes, Size board, int processes = 1);

}  // namespace life::app
