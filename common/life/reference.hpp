// The plain CPU implementation that everything else is held to. It is written to be obviously
// right, and is never linked into a lesson's process.
#pragma once

#include "life/board.hpp"
#include "life/lesson.hpp"
#include "life/rule.hpp"

namespace life {

int count_neighbours(const Board& board, int x, int y, Edges edges = Edges::dead);

Board reference_advance(Board board, int generations, Edges edges = Edges::dead,
                        Rule rule = conway);

}  // namespace life
