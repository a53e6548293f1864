#pragma once

#include <string>
#include <string_view>

namespace cuda_emulator::rewriter {

// Turns CUDA C++ into C++ that calls the emulator: launches, kernels, and variables in the
// device's memory spaces. All else is kept as it is, and everything stays on its line.
std::string rewrite(std::string_view source);

}  // namespace cuda_emulator::rewriter
