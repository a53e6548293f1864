// Findings as JSON, for other tools. docs/emulator.md describes the format.
#pragma once

#include <string>
#include <vector>

#include "emulator/report/source_lines.hpp"
#include "emulator/trace.hpp"

namespace cuda_emulator::report {

std::string as_json(const std::vector<Diagnosis>& diagnoses, const SourceLines& lines);

}  // namespace cuda_emulator::report
