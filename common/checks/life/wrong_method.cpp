// find_wrong_method(): makes each well-known slip on purpose, and sees whether the result matches.
#include <array>
#include <functional>

#include "checks/life/assigned.hpp"
#include "checks/life/wrong_board.hpp"
#include "life/reference.hpp"

namespace life::checks {
namespace {

// On a smaller board a wrong method can match by chance.
constexpr std::int64_t enough_cells = 400;

using CellFunction = std::function<bool(int x, int y)>;

bool alive_at(const Board& board, int x, int y) { return board.contains(x, y) && board.get(x, y); }

// Whether `model` gives the board, ignoring a margin.
bool matches(const Board& board, const CellFunction& model, int margin = 0) {
  for (int y = margin; y < board.height() - margin; ++y) {
    for (int x = margin; x < board.width() - margin; ++x) {
      if (board.get(x, y) != model(x, y)) return false;
    }
  }
  return true;
}

Board updated_in_place(Board board) {
  for (int y = 0; y < board.height(); ++y) {
    for (int x = 0; x < board.width(); ++x) {
      board.set(x, y, conway.next(board.get(x, y), count_neighbours(board, x, y)));
    }
  }
  return board;
}

int count_by_flat_index(const Board& board, int x, int y) {
  int neighbours = -static_cast<int>(board.get(x, y));
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      const int index = (y + dy) * board.width() + x + dx;
      if (index >= 0 && alive_at(board, index % board.width(), index / board.width())) ++neighbours;
    }
  }
  return neighbours;
}

std::optional<Finding> find_wrong_leap(const Comparison& comparison) {
  if (!comparison.loaded) return std::nullopt;
  constexpr int overshoot = 32;
  Board board = *comparison.loaded;
  for (int generation = 0; generation <= comparison.generation + overshoot; ++generation) {
    if (board == comparison.actual.cells && board.population() > 0) {
      return Finding{"wrong-number-of-generations",
                     text("This is the right board for generation ", generation, ", but advance(",
                          comparison.generation,
                          ") was called. Check the loops, what is left "
                          "over after the last full launch, and which buffer store() reads.")};
    }
    board = expected_after(board, 1, comparison.edges);
  }
  return std::nullopt;
}

std::optional<Finding> find_wrong_generation(const Comparison& comparison) {
  const Board& actual = comparison.actual.cells;
  const bool through_row = comparison.actual.rows.through_row;
  const char* shows = through_row ? "row() shows" : "store() reads";
  if (actual == comparison.previous) {
    return Finding{
        "generation-behind",
        text("The board is one generation behind. Either nothing computes the next one, or ", shows,
             " the buffer that was read and not the one that was written.")};
  }
  if (actual.population() == 0) {
    return Finding{
        "everything-dies",
        text("Every cell is dead. Are the neighbours counted, starting from 0, and does the "
             "result reach the buffer that ",
             shows, "?")};
  }
  if (actual == expected_after(comparison.expected, 1, comparison.edges)) {
    return Finding{"generation-ahead",
                   through_row ? "The board is a generation ahead: step() computes just one."
                               : "The board is a generation ahead."};
  }
  if (actual == updated_in_place(comparison.previous)) {
    return Finding{
        "updated-in-place",
        "This is what happens if cells are updated in place, so that later cells see new "
        "neighbours. Read one buffer and write the other."};
  }
  return std::nullopt;
}

std::optional<Finding> find_wrong_count(const Comparison& comparison) {
  const Board& previous = comparison.previous;
  const auto counts_like = [&](const std::function<int(int, int)>& count) {
    return matches(comparison.actual.cells,
                   [&](int x, int y) { return conway.next(previous.get(x, y), count(x, y)); });
  };
  if (comparison.edges == Edges::wrap) {
    if (!counts_like([&](int x, int y) { return count_neighbours(previous, x, y); })) {
      return std::nullopt;
    }
    return Finding{
        "edges-dead",
        "Your code treats cells beyond the edges as dead, but this board is a torus. Ghost cells "
        "must be filled before every generation, in the buffer that it reads."};
  }
  if (counts_like([&](int x, int y) { return count_neighbours(previous, x, y, Edges::wrap); })) {
    return Finding{"edges-wrap",
                   "Your edges wrap around. On this board, every cell beyond an edge is dead."};
  }
  if (counts_like([&](int x, int y) { return count_by_flat_index(previous, x, y); })) {
    return Finding{
        "rows-run-together",
        "The end of one row counts as a neighbour of the start of the next. Test x and y "
        "against the edges, and not the flat index."};
  }
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      const bool is_centre = dx == 0 && dy == 0;
      if (!counts_like([&](int x, int y) {
            const int this_one = alive_at(previous, x + dx, y + dy) ? 1 : 0;
            return count_neighbours(previous, x, y) + (is_centre ? this_one : -this_one);
          })) {
        continue;
      }
      if (is_centre) return Finding{"counts-itself", "A live cell counts itself as a neighbour."};
      return Finding{"neighbour-missed",
                     text("The neighbour at dx = ", dx, ", dy = ", dy, " is never counted.")};
    }
  }
  return std::nullopt;
}

// The rule is at fault if the same state and count always give the same result.
std::optional<Finding> find_wrong_rule(const Comparison& comparison) {
  const Board& previous = comparison.previous;
  if (!assigned().is_conways()) return std::nullopt;
  std::array<std::array<std::optional<bool>, 9>, 2> outcome{};
  for (int y = 0; y < previous.height(); ++y) {
    for (int x = 0; x < previous.width(); ++x) {
      std::optional<bool>& seen =
          outcome[previous.get(x, y) ? 1 : 0][count_neighbours(previous, x, y, comparison.edges)];
      if (seen && seen != comparison.actual.cells.get(x, y)) return std::nullopt;
      seen = comparison.actual.cells.get(x, y);
    }
  }
  std::string explanation = "The neighbours are counted correctly, but the rule is wrong.";
  for (const bool alive : {false, true}) {
    for (const bool should_live : {true, false}) {
      std::string counts;
      for (int count = 0; count <= 8; ++count) {
        if (conway.next(alive, count) == should_live &&
            outcome[alive ? 1 : 0][count] == !should_live) {
          counts += text(counts.empty() ? "" : " or ", count);
        }
      }
      if (counts.empty()) continue;
      const char* fate =
          should_live ? (alive ? "survive" : "be born") : (alive ? "die" : "stay dead");
      explanation +=
          text(" A ", alive ? "live" : "dead", " cell with ", counts, " should ", fate, ".");
    }
  }
  return Finding{"wrong-rule", explanation};
}

std::optional<Finding> find_wrong_place(const Comparison& comparison) {
  const Board& expected = comparison.expected;
  const Board& actual = comparison.actual.cells;
  constexpr int reach = 2;
  // An empty picture is the same wherever it is put.
  const bool has_interior = std::min(actual.width(), actual.height()) > 8 * reach &&
                            expected.population() > expected.cell_count() / 20;
  for (int dy = -reach; dy <= reach && has_interior; ++dy) {
    for (int dx = -reach; dx <= reach; ++dx) {
      const auto moved = [&](int x, int y) { return alive_at(expected, x - dx, y - dy); };
      if ((dx != 0 || dy != 0) && matches(actual, moved, reach + 1)) {
        return Finding{"shifted",
                       text("The right picture is there, but moved by ", dx, " in x and ", dy,
                            " in y. Check the offsets of halo or padding.")};
      }
    }
  }
  return std::nullopt;
}

// The top left corner of a board, mirrored about its diagonal in elements of `cells` cells.
Board mirrored_corner(const Board& board, int side, int cells) {
  Board corner(side * cells, side);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side * cells; ++x)
      corner.set(x, y, alive_at(board, y * cells + x % cells, x / cells));
  }
  return corner;
}

// Even one tile's worth is telling: each tile may be mirrored by itself.
std::optional<Finding> find_transposition(const Comparison& comparison) {
  constexpr int side = 8;
  const Board& actual = comparison.actual.cells;
  if (comparison.expected.population() <= actual.cell_count() / 20) return std::nullopt;
  for (const int cells : {1, 4, 32}) {
    if (actual.width() <= 2 * side + side * (cells - 1) || actual.height() <= 2 * side) continue;
    // The last row and column depend on cells beyond the corner.
    const auto shows = [&](const Board& model) {
      for (int y = 0; y + 1 < side; ++y) {
        for (int x = 0; x < (side - 1) * cells; ++x) {
          if (actual.get(x, y) != model.get(x, y)) return false;
        }
      }
      return true;
    };
    if (shows(comparison.expected)) continue;
    if (shows(mirrored_corner(comparison.expected, side, cells)) ||
        shows(expected_after(mirrored_corner(comparison.previous, side, cells), 1))) {
      return Finding{"transposed",
                     text(cells == 1 ? "The picture is" : text("Words of ", cells, " cells are"),
                          " mirrored about the diagonal: row and column are swapped somewhere. An "
                          "array takes its row first, and that comes from y: tile[y][x].")};
    }
  }
  return std::nullopt;
}

// A loop over cell numbers that stops early leaves the end of the board as it was.
std::optional<Finding> find_missing_tail(const Comparison& comparison) {
  const Board& actual = comparison.actual.cells;
  const int width = actual.width();
  const auto at = [&](const Board& board, std::int64_t cell) {
    return board.get(static_cast<int>(cell % width), static_cast<int>(cell / width));
  };
  std::int64_t first = 0;
  while (first < actual.cell_count() && at(actual, first) == at(comparison.expected, first))
    ++first;
  // One that starts with a row is better described by its rows.
  constexpr int beyond_chance = 8;
  if (2 * first < actual.cell_count() || first % width < beyond_chance || comparison.is_leap())
    return std::nullopt;
  int wrong = 0;
  for (std::int64_t cell = first; cell < actual.cell_count(); ++cell) {
    const bool old = comparison.before_previous && at(*comparison.before_previous, cell);
    if (at(actual, cell) != old) return std::nullopt;
    wrong += old != at(comparison.expected, cell) ? 1 : 0;
  }
  if (wrong < beyond_chance / 2) return std::nullopt;
  return Finding{"last-cells-missed",
                 text("Counting along the rows, about the first ", first,
                      " cells are right, and the rest were not computed. Does a division round "
                      "down, in a count of blocks or of loop iterations, and drop the remainder?")};
}

std::optional<Finding> find_stale_cells(const Comparison& comparison) {
  if (!comparison.before_previous) return std::nullopt;
  const Board& actual = comparison.actual.cells;
  int stale = 0;
  for (int y = 0; y < actual.height(); ++y) {
    for (int x = 0; x < actual.width(); ++x) {
      if (actual.get(x, y) == comparison.expected.get(x, y)) continue;
      if (actual.get(x, y) != comparison.before_previous->get(x, y)) return std::nullopt;
      ++stale;
    }
  }
  constexpr int beyond_chance = 20;
  if (stale < beyond_chance) return std::nullopt;
  return Finding{"stale-cells",
                 "Each wrong cell still has its value from two generations ago, so it was not "
                 "written this time. Write every cell of the output, whether alive or dead."};
}

}  // namespace

std::optional<Finding> find_wrong_method(const Comparison& comparison) {
  if (comparison.expected.cell_count() < enough_cells || comparison.generation == 0) {
    return std::nullopt;
  }
  for (const auto find :
       {find_wrong_leap, find_wrong_generation, find_wrong_count, find_wrong_rule, find_wrong_place,
        find_transposition, find_missing_tail, find_stale_cells}) {
    if (auto finding = find(comparison)) return finding;
  }
  return std::nullopt;
}

}  // namespace life::checks
