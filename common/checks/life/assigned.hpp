// The version of Life that is being graded: Conway's, unless the student has one of their own.
#pragma once

#include "life/variant.hpp"

namespace life::checks {

const Variant& assigned();

// A check that uses this in place of reference_advance() holds for every student's version.
Board expected_after(const Board& board, int generations, Edges edges = Edges::dead);

}  // namespace life::checks
