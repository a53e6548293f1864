// From addresses in the worker to lines of the student's file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "emulator/report/source_lines.hpp"
#include "emulator/trace.hpp"

namespace life::checks {

const cuda_emulator::report::SourceLines& students_source();

// For each address its line, or 0 if it is in a header or a library.
std::vector<int> students_lines(const std::vector<std::uint32_t>& addresses);
// The innermost line of a call stack that is the student's, or 0.
int students_line(const cuda_emulator::Site& site);

// The first line whose code, without its comment, has a match, or 0. It is only ever for pointing.
int first_line_with(const char* regular_expression);

std::string place_of(int line);  // The name of the file, a colon and the line.
std::string source_text(int line);

}  // namespace life::checks
