#include "patterns/place.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "patterns/runs.hpp"

namespace life::patterns {
namespace {

Point centred(Size box, Size board) {
  return {board.width / 2 - box.width / 2, board.height / 2 - box.height / 2};
}

bool fits_at(Point corner, const Pattern& pattern, Size board) {
  const Rect& live = pattern.live;
  return live.width == 0 ||
         Rect{corner.x + live.x, corner.y + live.y, live.width, live.height}.fits_in(board);
}

// Where Golly puts a pattern on the bounded grid that its file names.
std::optional<Point> corner_on_own_grid(const Pattern& pattern, Size board) {
  if (!pattern.universe.grid || pattern.universe.grid->size != board) return std::nullopt;
  if (pattern.position) {
    return Point{board.width / 2 + pattern.position->x, board.height / 2 + pattern.position->y};
  }
  const Size header = pattern.declared_size.value_or(Size{});
  const bool header_fits =
      header.area() > 0 && Rect{0, 0, header.width, header.height}.fits_in(board);
  return header_fits ? centred(header, board) : Point{0, 0};
}

// The places to try, best first. Dead margins are kept where there is room for them.
std::vector<Point> likely_corners(const Pattern& pattern, Size board) {
  std::vector<Point> corners;
  if (const auto own = corner_on_own_grid(pattern, board)) corners.push_back(*own);

  const Size spelt_out{pattern.cells.width(), pattern.cells.height()};
  const Size header = pattern.declared_size.value_or(spelt_out);
  const Rect stated{0, 0, std::max(header.width, spelt_out.width),
                    std::max(header.height, spelt_out.height)};
  if (stated.fits_in(board)) corners.push_back(centred(stated.size(), board));

  const Point live_corner = centred(pattern.live.size(), board);
  corners.push_back({live_corner.x - pattern.live.x, live_corner.y - pattern.live.y});
  return corners;
}

}  // namespace

Size roomy_board_for(const Pattern& pattern) {
  const auto with_margin = [](int side) {
    constexpr int margin = 101;  // Nothing moves faster than a cell a generation.
    return static_cast<int>(Board::words_for(side + 2 * margin)) * Board::cells_per_word;
  };
  return {with_margin(pattern.cells.width()), with_margin(pattern.cells.height())};
}

Board place(const Pattern& pattern, Size board, std::optional<Point> at) {
  return place(pattern, board, at, {0, board.height});
}

Board place(const Pattern& pattern, Size board, std::optional<Point> at, Rows rows) {
  const std::vector<Point> corners = at ? std::vector{*at} : likely_corners(pattern, board);
  const auto corner = std::find_if(corners.begin(), corners.end(),
                                   [&](Point point) { return fits_at(point, pattern, board); });
  if (corner == corners.end()) {
    const std::string where =
        at ? " at " + std::to_string(at->x) + "," + std::to_string(at->y) : "";
    throw PatternError("the pattern is " + to_string(pattern.live.size()) + " and does not fit" +
                       where + " on a board of " + to_string(board));
  }

  Board placed(board.width, rows.count);
  for (int y = pattern.live.y; y < pattern.live.y + pattern.live.height; ++y) {
    if (corner->y + y < rows.first || corner->y + y >= rows.end()) continue;
    for (int x = 0; x < pattern.cells.width(); x += Board::cells_per_word) {
      fill_cells(placed, corner->x + x, corner->y + y - rows.first,
                 pattern.cells.row(y)[x / Board::cells_per_word]);
    }
  }
  return placed;
}

}  // namespace life::patterns
