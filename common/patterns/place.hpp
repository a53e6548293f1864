// Puts a pattern on a board.
#pragma once

#include <optional>

#include "patterns/pattern.hpp"

namespace life::patterns {

// A board with room for 100 generations of any growth.
Size roomy_board_for(const Pattern& pattern);

// Puts the pattern's top-left cell at `at`. Without it, the pattern is centred, or goes where Golly
// puts it if the board is the file's own bounded grid. Throws PatternError if a live cell would be
// off the board.
Board place(const Pattern& pattern, Size board, std::optional<Point> at = {});
// Only these rows of that board. They may reach beyond it, and are dead there.
Board place(const Pattern& pattern, Size board, std::optional<Point> at, Rows rows);

}  // namespace life::patterns
