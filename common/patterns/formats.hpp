// One reader for each family of formats. Each goes through the lines once and throws PatternError
// at the first fault, so the line that it stopped on is the line to report.
#pragma once

#include <string>
#include <string_view>

#include "patterns/canvas.hpp"
#include "patterns/pattern.hpp"
#include "patterns/read.hpp"
#include "patterns/scanning.hpp"

namespace life::patterns {

// One pass over a file.
struct Reading {
  Lines lines;
  Canvas& canvas;
  std::string_view file_name;
  Overridden overridden;
  Pattern pattern = {};  // All but its cells, which go to the canvas.

  void set_rule(std::string_view text);
  // A message about the current line: "glider.rle:3: ...".
  std::string at_this_line(std::string_view message) const;
};

bool is_rle(std::string_view text);
void read_rle(Reading& reading);

bool is_life_105(std::string_view text);
void read_life_105(Reading& reading);

bool is_life_106(std::string_view text);
void read_life_106(Reading& reading);

// Rows drawn a character a cell: plaintext (.cells), and the grid of X and 0.
void read_drawing(Reading& reading);

}  // namespace life::patterns
