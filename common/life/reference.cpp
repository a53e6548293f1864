#include "life/reference.hpp"

namespace life {
namespace {

bool is_alive(const Board& board, int x, int y, Edges edges) {
  if (board.contains(x, y)) return board.get(x, y);
  return edges == Edges::wrap && board.get(x < 0               ? board.width() - 1
                                           : x < board.width() ? x
                                                               : 0,
                                           y < 0                ? board.height() - 1
                                           : y < board.height() ? y
                                                                : 0);
}

}  // namespace

int count_neighbours(const Board& board, int x, int y, Edges edges) {
  int neighbours = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      if ((dx != 0 || dy != 0) && is_alive(board, x + dx, y + dy, edges)) ++neighbours;
    }
  }
  return neighbours;
}

Board reference_advance(Board board, int generations, Edges edges, Rule rule) {
  for (int generation = 0; generation < generations; ++generation) {
    const std::vector<std::uint8_t> counts = reference_heat_map(board, edges);
    const std::uint8_t* count = counts.data();
    for (int y = 0; y < board.height(); ++y) {
      for (int x = 0; x < board.width(); ++x) board.set(x, y, rule.next(board.get(x, y), *count++));
    }
  }
  return board;
}

std::vector<std::uint8_t> reference_heat_map(const Board& board, Edges edges) {
  // Each cell is looked up once, and not nine times, since the checks wait for this.
  const std::size_t stride = board.width() + 2;
  std::vector<std::uint8_t> ringed(stride * (board.height() + 2));
  for (int y = -1; y <= board.height(); ++y) {
    for (int x = -1; x <= board.width(); ++x)
      ringed[(y + 1) * stride + x + 1] = is_alive(board, x, y, edges) ? 1 : 0;
  }
  std::vector<std::uint8_t> counts(board.cell_count());
  std::uint8_t* count = counts.data();
  for (int y = 0; y < board.height(); ++y) {
    const std::uint8_t* above = &ringed[y * stride];
    const std::uint8_t* here = above + stride;
    const std::uint8_t* below = here + stride;
    for (std::size_t x = 1; x + 1 < stride; ++x) {
      *count++ = above[x - 1] + above[x] + above[x + 1] + here[x - 1] + here[x + 1] + below[x - 1] +
                 below[x] + below[x + 1];
    }
  }
  return counts;
}

Census census_of(const Board& board, const std::vector<std::uint8_t>& heat_map) {
  Census census;
  census.population = board.population();
  for (const std::uint8_t neighbours : heat_map) ++census.histogram[neighbours];
  return census;
}

}  // namespace life
