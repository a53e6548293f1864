// Reads RLE, plaintext, Life 1.05, Life 1.06 and the X/0 grid, telling them apart by content.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "patterns/pattern.hpp"

namespace life::patterns {

inline constexpr std::size_t max_file_bytes = std::size_t{1} << 30;

// What the user has chosen in the file's place. It is left unread, and so cannot be refused.
struct Overridden {
  bool rule = false;
  bool grid = false;
};

// Both throw PatternError, with a message that starts "name:line: " where a line is at fault.
Pattern read_pattern(std::string_view text, std::string_view name, Overridden overridden = {});
Pattern read_pattern_file(const std::filesystem::path& path, Overridden overridden = {});

}  // namespace life::patterns
