#include "checks/life/boards.hpp"
#include "checks/life/large_boards.hpp"
#include "checks/life/wrong_board.hpp"
#include "life/reference.hpp"

namespace life::checks {
namespace {

bool is_left_unchanged(const Board& board) {
  Trial trial;
  trial.start(board.width(), board.height());
  trial.load(board);
  trial.advance(1);
  return trial.store().cells == board;
}

LESSON_CHECK(Lesson01, VisitsEveryCell, new_idea(correctness(1)), "TODO 1: lonely cells die") {
  // Until TODO 2 every count is 0, which is right for cells that have no neighbours.
  Board lonely(31, 22);
  for (int y = 0; y < lonely.height(); y += 3) {
    for (int x = 0; x < lonely.width(); x += 3) lonely.set(x, y, true);
  }
  // A rule that spares them looks here like a step that does nothing. A soup tells the two apart.
  if (is_left_unchanged(lonely)) expect_life(soup(277, 53), 1);
  expect_life(lonely, 2);
}

LESSON_CHECK(Lesson01, CountsNeighbours, new_idea(correctness(1)),
             "TODO 2: a dead cell with three live neighbours is born") {
  const Board board = soup(277, 53);
  Trial trial;
  trial.start(board.width(), board.height());
  trial.load(board);
  trial.advance(1);
  const Comparison comparison{.previous = board,
                              .generation = 1,
                              .expected = reference_advance(board, 1),
                              .actual = trial.store()};
  // Survival is TODO 3, so only the cells that were dead have to be right yet.
  for (std::size_t i = 0; i < board.word_count(); ++i) {
    const Board::Word wrong = comparison.expected.row(0)[i] ^ comparison.actual.cells.row(0)[i];
    if ((wrong & ~board.row(0)[i]) != 0) throw explain_wrong_board(trial, comparison);
  }
}

LESSON_PLAYS_LIFE(Lesson01, new_idea(correctness(2)))
LESSON_PLAYS_LIFE_AT_LARGE(Lesson01)

LESSON_ADVICE(Lesson01, Edge, "out-of-bounds",
              "\"The host\" is your program. Does it look at a neighbour that lies off the board? "
              "Test both the row and the column before you index.")

}  // namespace
}  // namespace life::checks
