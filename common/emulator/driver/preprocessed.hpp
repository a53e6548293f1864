// What the line markers of g++ -E say about a file's headers.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_emulator::driver {

struct Includes {
  std::vector<std::string> direct;  // The paths of those that the file itself names.

  // The preamble is all that comes before the file's own first line of code.
  std::size_t preamble_bytes = 0;
  std::string start_marker;   // The first line, which names the file.
  std::string resume_marker;  // Says where in the file the rest begins.
};

Includes find_includes(std::string_view preprocessed);

// Whether a line of unsupported.txt has a pattern that matches the name.
bool is_listed(const std::string& name, std::string_view list);

}  // namespace cuda_emulator::driver
