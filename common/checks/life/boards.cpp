#include "checks/life/boards.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "checks/life/assigned.hpp"
#include "checks/life/wrong_board.hpp"
#include "checks/session.hpp"
#include "life/soup.hpp"

namespace life::checks {
namespace {

// Each 3 x 3 pattern once, with a dead gap around it. Its sides are multiples of any usual block.
Board all_neighbourhoods() {
  constexpr int pitch = 4;
  constexpr int across = 32;
  Board board(across * pitch, 512 / across * pitch);
  for (int pattern = 0; pattern < 512; ++pattern) {
    for (int bit = 0; bit < 9; ++bit) {
      board.set(pattern % across * pitch + bit % 3, pattern / across * pitch + bit / 3,
                ((pattern >> bit) & 1) != 0);
    }
  }
  return board;
}

// Each quarter is full of gliders that head for its corner, across every tile and strip border on
// the way.
Board gliders() {
  constexpr std::array<std::pair<int, int>, 5> glider{{{0, 0}, {1, 0}, {2, 0}, {0, 1}, {1, 2}}};
  Board board(70, 46);
  for (int top = 1; top + 4 < board.height() / 2; top += 7) {
    for (int left = 1; left + 4 < board.width() / 2; left += 7) {
      for (const auto& [dx, dy] : glider) {
        for (const int x : {left + dx, board.width() - 1 - left - dx}) {
          for (const int y : {top + dy, board.height() - 1 - top - dy}) board.set(x, y, true);
        }
      }
    }
  }
  return board;
}

// Some launches are illegal only on a board too large to emulate, so their kernels are skipped.
void expect_legal_launches(int width, int height) {
  if (session().on_gpu) return expect_life(soup(width, height), 1);
  Trial trial({.track_memory = false, .kernels_to_run = 0});
  try {
    trial.start(width, height);
    trial.advance(1);
  } catch (const Mistake&) {
    // With no kernels the results are nonsense, which a lesson has every right to object to.
  }
  if (const Diagnosis* invalid = trial.find("invalid-launch")) {
    throw Mistake(*invalid).with(text("The board was ", width, " x ", height, "."));
  }
}

void compare(Trial& trial, Comparison comparison) {
  comparison.edges = trial.edges();
  comparison.actual = trial.store();
  trial.require_no_errors();
  if (!comparison.actual.is(comparison.expected)) {
    if (session().only_screens) throw Mistake("wrong-board", "", "");
    throw explain_wrong_board(trial, comparison);
  }
  if (const Diagnosis* skipped = trial.find("barrier-skipped")) session().note(*skipped);
}

void expect_edit(Trial& trial, const Board& edited, int generations) {
  try {
    expect_life(trial, edited, generations);
  } catch (const Mistake&) {
    if (trial.last_reply().outcome != worker::Outcome::done) throw;
    // If the same board works in a fresh simulation, it was the edit that got lost.
    expect_life(edited, generations, {trial.edges()});
    if (!trial.last_reply().rows.through_row) {
      throw Mistake(
          "edit-ignored", "A second board was loaded after a step, and that went wrong",
          "load() must replace the current generation, whichever buffer holds it. Whatever "
          "was kept from the old board, such as its ghost cells or a flag, is then out of date.");
    }
    throw Mistake("edit-ignored", "The board was edited between two steps, and that went wrong",
                  "The course writes to the rows that row() returns, so each step() must start "
                  "from what they hold, and not from a copy kept since the last step.");
  }
}

// Two rows in the middle change places, which no total and no look at the edges would notice.
Board slightly_edited(Board board) {
  const int y = board.height() / 2;
  for (int x = 1; x + 1 < board.width(); ++x) {
    const bool upper = board.get(x, y);
    board.set(x, y, board.get(x, y + 1));
    board.set(x, y + 1, upper);
  }
  return board;
}

// After an odd and after an even number of steps, since buffers take turns.
void expect_edits(Trial& trial, int width, int height) {
  trial.start(width, height);
  expect_life(trial, soup(width, height), 1);
  const Board second = soup(width, height, 1);
  expect_edit(trial, second, 1);
  expect_edit(trial, slightly_edited(expected_after(second, 1, trial.edges())), 2);
}

}  // namespace

Board soup(int width, int height, int variant) {
  return random_soup(width, height, 0.45, session().seed * 1000003 + width * 1009ULL + variant);
}

// On a torus the four corners touch. This makes them three cells of a block, since a soup's fate
// seldom hangs on a neighbour that lies diagonally beyond a corner.
Board across_the_corners(Board board) {
  const int right = board.width() - 1;
  const int bottom = board.height() - 1;
  if (std::min(right, bottom) < 4) return board;
  for (const int x : {0, 1, right - 1, right}) {
    for (const int y : {0, 1, bottom - 1, bottom}) {
      board.set(x, y, (x == 0 || x == right) && (y == 0 || y == bottom));
    }
  }
  board.set(right, bottom, false);  // It is born again only if all three others are seen.
  return board;
}

void expect_life(Trial& trial, const Board& board, int generations) {
  trial.load(board);
  Comparison comparison{.previous = board};
  for (int generation = 1; generation <= generations; ++generation) {
    comparison.generation = generation;
    comparison.expected = expected_after(comparison.previous, 1, trial.edges());
    trial.advance(1);
    compare(trial, comparison);
    comparison.before_previous = std::exchange(comparison.previous, comparison.expected);
  }
}

void expect_life(const Board& board, int generations, const Setup& setup) {
  Trial trial({}, setup);
  trial.start(board.width(), board.height());
  expect_life(trial, board, generations);
}

void expect_leap(const Board& board, int generations, const Setup& setup) {
  Trial trial({}, setup);
  expect_leap(trial, board, generations);
}

void expect_leap(Trial& trial, const Board& board, int generations) {
  trial.start(board.width(), board.height());
  trial.load(board);
  trial.advance(generations);
  const Board previous = expected_after(board, generations - 1, trial.edges());
  compare(trial, {.previous = previous,
                  .generation = generations,
                  .expected = generations == 0 ? board : expected_after(previous, 1, trial.edges()),
                  .loaded = board});
}

void expect_leaps_in_turn(Trial& trial, Board board, std::initializer_list<int> leaps) {
  trial.start(board.width(), board.height());
  trial.load(board);
  int generation = 0;
  for (const int generations : leaps) {
    generation += generations;
    trial.advance(generations);
    const Board previous = expected_after(board, generations - 1, trial.edges());
    if (generations > 0) board = expected_after(previous, 1, trial.edges());
    compare(trial, {.previous = previous, .generation = generation, .expected = board});
  }
}

void plays_life_on_a_soup() {
  // Prime sides, and large enough to show the shape of an error among tiles and strips.
  expect_life(soup(277, 53), 3);
  expect_life(all_neighbourhoods(), 1);
}

void plays_life_at_every_size() {
  for (const auto& [width, height] : std::initializer_list<std::pair<int, int>>{
           {64, 64}, {19, 211}, {1100, 19}, {3, 1100}, {5, 3}, {2, 2}, {1, 1}, {67, 1}, {1, 67}}) {
    expect_life(soup(width, height), 2);
  }
  if (session().source.extension() == ".cu") expect_legal_launches(2100, 1100);
}

void plays_life_for_many_generations() {
  expect_life(gliders(), 16);

  // Without a look at the board in between, which would hide a missing wait or a wrong parity.
  Trial trial;
  expect_leaps_in_turn(trial, soup(45, 37), {0, 1, 2, 3, 6});
}

void takes_edits_and_restarts() {
  Trial trial;
  for (const auto& [width, height] : {std::pair{41, 23}, std::pair{58, 35}})
    expect_edits(trial, width, height);
}

void plays_life_on_a_torus() {
  // Three by three, each cell has all the others as neighbours, and smaller boards meet themselves.
  for (const auto& [width, height] : std::initializer_list<std::pair<int, int>>{
           {53, 29}, {64, 32}, {300, 5}, {5, 300}, {3, 3}, {2, 2}, {1, 1}, {9, 1}, {1, 9}}) {
    expect_life(across_the_corners(soup(width, height)), 3, torus);
  }
  for (const int generations : {2, 13}) expect_leap(soup(37, 31), generations, torus);
  Trial trial({}, torus);
  expect_edits(trial, 41, 23);
}

}  // namespace life::checks
