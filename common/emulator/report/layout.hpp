// Findings as text for a terminal.
#pragma once

#include <string>

#include "emulator/trace.hpp"

namespace cuda_emulator::report {

class SourceLines;

// Breaks a paragraph into lines that fit a terminal.
std::string wrapped(const std::string& paragraph);

// The headline, each witness with its place and its line of source, and the explanation.
std::string as_text(const Diagnosis& diagnosis, const SourceLines& lines);

// "error" or "note"
const char* label_of(Severity severity);

}  // namespace cuda_emulator::report
