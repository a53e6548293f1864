// For a library that hosts a program as the reporter does, and has more to say.
#pragma once

#include <functional>
#include <vector>

#include "emulator/report/source_lines.hpp"
#include "emulator/trace.hpp"

namespace cuda_emulator::report {

using Epilogue =
    std::function<void(const Trace&, const std::vector<Diagnosis>&, const SourceLines&)>;

// It is called after the last finding has been shown, however the program ends.
void set_epilogue(Epilogue epilogue);

}  // namespace cuda_emulator::report
