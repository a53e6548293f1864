// Looks further when the wrong cells alone do not say why they are wrong.
#include <algorithm>
#include <map>

#include "checks/life/assigned.hpp"
#include "checks/life/boards.hpp"
#include "checks/life/wrong_board.hpp"

namespace life::checks {
namespace {

std::optional<StoredBoard> in_a_new_simulation(const Trial& like, const Board& board,
                                               int generations) {
  try {
    Trial trial({}, like.setup());
    trial.start(board.width(), board.height());
    trial.load(board);
    trial.advance(generations);
    return trial.store();
  } catch (const Mistake&) {
    return std::nullopt;
  }
}

// The rows, or the columns, that have errors, if each is still what it was or all dead.
std::string untouched_lines(const Comparison& comparison, const Board& wrong, bool are_rows) {
  constexpr int beyond_chance = 16;
  const int lines = are_rows ? wrong.height() : wrong.width();
  const int length = are_rows ? wrong.width() : wrong.height();
  const Board dead(wrong.width(), wrong.height());
  const auto agree = [&](const Board& one, const Board& other, int line) {
    for (int i = 0; i < length; ++i) {
      const int x = are_rows ? i : line, y = are_rows ? line : i;
      if (one.get(x, y) != other.get(x, y)) return false;
    }
    return true;
  };
  const Board& actual = comparison.actual.cells;
  std::vector<int> found;
  for (int line = 0; line < lines; ++line) {
    if (agree(wrong, dead, line)) continue;
    const bool is_old =
        agree(actual, comparison.previous, line) ||
        (comparison.before_previous && agree(actual, *comparison.before_previous, line));
    if (!is_old && !agree(actual, dead, line)) return "";
    found.push_back(line);
  }
  if (found.empty() || length < beyond_chance || 2 * std::ssize(found) > lines) return "";
  const std::string noun = are_rows ? "row" : "column";
  return text("No new values reached ",
              found.size() == 1
                  ? text(noun, " ", found[0])
                  : text(counted(found.size(), noun), ", of which the first is ", found[0]),
              ": does every loop, strip and launch get that far?");
}

// Only at a byte a cell can a kernel's stores be held against the board.
std::string too_few_stores(const Trial& trial, const Board& board) {
  std::map<std::string, std::uint64_t> bytes_by_kernel;
  for (const cuda_emulator::Operation& one : trial.work_of_last_advance()) {
    bytes_by_kernel[one.name] += one.counts.global_bytes_stored;
  }
  const auto most =
      std::ranges::max_element(bytes_by_kernel, {}, [](const auto& each) { return each.second; });
  const auto cells = static_cast<std::uint64_t>(board.cell_count());
  if (most == bytes_by_kernel.end() || most->second >= cells || 2 * most->second < cells) return "";
  return text(
      "Kernel ", most->first, " stores only ", most->second, " bytes for ", cells,
      " cells, so some are never reached: check the end of each loop, and each thread's x and y.");
}

}  // namespace

std::string what_was_left_out(const Trial& trial, const Comparison& comparison,
                              const Board& wrong) {
  if (comparison.is_leap()) return "";
  std::string found = untouched_lines(comparison, wrong, true);
  if (found.empty()) found = untouched_lines(comparison, wrong, false);
  return found.empty() ? too_few_stores(trial, wrong) : found;
}

std::optional<Finding> find_stale_state(const Trial& trial, const Comparison& comparison) {
  if (trial.follows_another_simulation() && trial.replay({}) == comparison.expected) {
    return Finding{
        "state-outlives-simulation",
        "The same board is right in a program's first simulation, and wrong in a later "
        "one. Does a static or global variable keep something from the first, such as its size?"};
  }
  const Trial::Advance last = trial.last_advance();
  if (!last.follows_another) return std::nullopt;
  const std::optional<StoredBoard> fresh = in_a_new_simulation(trial, last.from, last.generations);
  if (!fresh || fresh->cells != comparison.expected) return std::nullopt;
  return Finding{
      "stale-state",
      text("A new simulation gets this advance(", last.generations,
           ") right, so an earlier call has left something behind. Is it still true which "
           "buffer is the current one, in any pointers that were kept or captured? Has "
           "anything come alive in padding or ghost cells?")};
}

std::optional<Comparison> shortest_wrong_leap(const Trial& trial) {
  const Trial::Advance last = trial.last_advance();
  Comparison shorter{
      .previous = last.from, .expected = last.from, .loaded = last.from, .edges = trial.edges()};
  for (shorter.generation = 1; shorter.generation < std::min(last.generations, longest_leap_tried);
       ++shorter.generation) {
    shorter.previous = shorter.expected;
    shorter.expected = expected_after(shorter.previous, 1, trial.edges());
    const std::optional<StoredBoard> actual =
        in_a_new_simulation(trial, last.from, shorter.generation);
    if (!actual) break;
    shorter.actual = *actual;
    // A known slip there, such as a remainder that is not run, is another mistake than this one.
    if (actual->cells != shorter.expected && !find_wrong_method(shorter)) return shorter;
  }
  return std::nullopt;
}

Board with_errors_on_other_soups(const Trial& trial, Board wrong) {
  constexpr int soups = 24, plenty = 100;
  for (int variant = 1; variant <= soups && wrong.population() < plenty; ++variant) {
    const Board board = soup(wrong.width(), wrong.height(), 100 + variant);
    const std::optional<StoredBoard> actual = in_a_new_simulation(trial, board, 1);
    if (!actual) break;
    const Board expected = expected_after(board, 1, trial.edges());
    for (std::size_t i = 0; i < wrong.word_count(); ++i)
      wrong.row(0)[i] |= expected.row(0)[i] ^ actual->cells.row(0)[i];
  }
  return wrong;
}

}  // namespace life::checks
