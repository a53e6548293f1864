// Precompiled preambles. Each is made from the very text that it stands for, after preprocessing,
// so it offers a program no name that its own #include lines do not.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "emulator/driver/system.hpp"

namespace cuda_emulator::driver {

// The path of the precompiled preamble. Making one costs several compilations' savings, so that is
// done only for a preamble that one of the last few builds had too. Any trouble gives nothing.
std::optional<std::string> precompiled(const std::string& cache, const Words& compiler,
                                       std::string_view preamble);

}  // namespace cuda_emulator::driver
