// Turns a function's text into its code.
#pragma once

#include "emulator/ptx/code.hpp"
#include "emulator/ptx/image.hpp"

namespace cuda_emulator::ptx {

// An instruction that the emulator lacks becomes a step that says so, if it is ever reached.
void translate(Image& image, Defined<Function> function, Code& code);

}  // namespace cuda_emulator::ptx
