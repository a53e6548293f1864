// From all that the emulator found in a run, the one mistake to tell the student about.
#pragma once

#include <string_view>

#include "emulator/trace.hpp"

namespace life::checks {

// Adds what happened since.
void extend(cuda_emulator::Trace& trace, const cuda_emulator::Trace& latest);

const cuda_emulator::Diagnosis* find_cause(const cuda_emulator::Trace& trace,
                                           std::string_view cause);
// Throws a Mistake for the error or fault that most likely caused any others.
void require_no_errors(const cuda_emulator::Trace& trace);

}  // namespace life::checks
