#include "emulator/driver/preprocessed.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace cuda_emulator::driver {
namespace {

// Removes and returns the text up to `separator`.
std::string_view take(std::string_view& rest, char separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), taken.size() + 1));
  return taken;
}

}  // namespace

// A marker reads `# 12 "file" 1 3`, where a first flag of 1 enters a header and 2 leaves one.
Includes find_includes(std::string_view preprocessed) {
  Includes includes;
  int depth = 0;
  bool in_preamble = true;
  bool in_own_file = false;  // At first it is in the command line, which may include headers too.
  for (std::string_view rest = preprocessed; !rest.empty();) {
    const std::string_view line = take(rest, '\n');
    const std::size_t open = line.starts_with("# ") ? line.find('"') : std::string_view::npos;
    if (open == std::string_view::npos) {
      in_preamble &= depth > 0 || line.empty();
      continue;
    }
    const std::size_t close = line.rfind('"');
    const std::string_view file = line.substr(open + 1, close - open - 1);
    const std::string_view flags = line.substr(close + 1);
    if (includes.start_marker.empty()) includes.start_marker = line;
    if (flags.starts_with(" 1")) {
      if (depth++ == 0 && in_own_file) includes.direct.emplace_back(file);
    } else if (flags.starts_with(" 2") && --depth == 0 && in_preamble) {
      includes.preamble_bytes = preprocessed.size() - rest.size();
      includes.resume_marker = line.substr(0, close + 1);
    }
    if (depth == 0) in_own_file = !file.starts_with('<');
  }
  return includes;
}

bool is_listed(const std::string& name, std::string_view list) {
  while (!list.empty()) {
    std::string_view line = take(list, '\n');
    if (line.starts_with('#')) continue;
    while (!line.empty()) {
      if (fnmatch(std::string(take(line, ' ')).c_str(), name.c_str(), 0) == 0) return true;
    }
  }
  return false;
}

}  // namespace cuda_emulator::driver
