#pragma once

#include <cstdint>

#include "life/board.hpp"

namespace life {

// A random board on which each cell is alive with probability `density`, rounded to 1/65536.
// Each word depends only on the seed and its place, so a soup is the same on every machine.
// Throws std::invalid_argument unless the density is from 0 to 1.
// With `first_row`, it is a part of a taller soup.
Board random_soup(int width, int height, double density, std::uint64_t seed, int first_row = 0);

}  // namespace life
