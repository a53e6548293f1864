#include "checks/life/large_boards.hpp"

#include <algorithm>

#include "checks/life/assigned.hpp"
#include "checks/life/boards.hpp"
#include "checks/life/wrong_board.hpp"
#include "checks/session.hpp"
#include "life/cpu_engine.hpp"

namespace life::checks {
namespace {

constexpr int most_blocks_along_y = 65'535;
constexpr int legal_side = 65'000;  // It leaves room for a halo.

// The reference would take longer than the lesson does. The course's tests hold the engine to it.
Board advanced(Board board, int generations, Edges edges) {
  if (!assigned().is_conways()) return expected_after(board, generations, edges);
  const auto engine = make_cpu_engine({board.width(), board.height(), edges});
  engine->load(board);
  engine->advance(generations);
  engine->store(board);
  return board;
}

Mistake wrong_at_large(const Trial& trial, const StoredBoard& actual, const Board& expected,
                       int generations) {
  std::int64_t count = 0;
  int left = expected.width();
  int top = expected.height();
  for (int y = 0; y < expected.height(); ++y) {
    for (int x = 0; x < expected.width(); ++x) {
      const bool is_unwritten = actual.unwritten && actual.unwritten->get(x, y);
      if (!is_unwritten && actual.cells.get(x, y) == expected.get(x, y)) continue;
      ++count;
      left = std::min(left, x);
      top = std::min(top, y);
    }
  }
  constexpr int telling = 200;
  std::string where = actual.unwritten ? "Some of them are uninitialised. " : "";
  if (count < telling) left = top = 0;  // A few errors begin somewhere by chance.
  if (left > telling) where += text("They begin at column ", left, ". ");
  if (top > telling)
    where += text("They begin at row ", top, ", after ", std::int64_t{top} * expected.width(),
                  " cells. ");
  return {"wrong-on-large-board",
          text("Wrong ", trial.edges() == Edges::wrap ? "torus" : "board", " after advance(",
               generations, "): ", count, " of the ", expected.width(), " x ", expected.height(),
               " cells"),
          where +
              "So something has a limit, or changes with the size: a grid of fixed or capped size "
              "with no grid-stride loop, an index whose type is too small, a copy that stops "
              "short, or a margin that is chosen by the size.",
          launches_in(trial.trace(), 4)};
}

void expect_large_run(Trial& trial, const LargeRun& run) {
  const Board board = soup(run.size.width, run.size.height);
  trial.start(board.width(), board.height());
  trial.load(board);
  trial.advance(run.generations);
  const StoredBoard actual = trial.store();
  trial.require_no_errors();
  const Board expected = advanced(board, run.generations, trial.edges());
  if (actual.is(expected)) return;
  if (session().only_screens) throw Mistake("wrong-on-large-board", "", "");
  if (const Diagnosis* overrun = trial.find("index-outside-array")) throw Mistake(*overrun);
  const Diagnosis* junk = actual.unwritten ? nullptr : trial.find("unwritten-read");
  if (junk != nullptr && trial.replay({.zero_new_memory = true}) != actual.cells)
    throw Mistake(*junk);
  throw wrong_at_large(trial, actual, expected, run.generations);
}

// Every grid that grows along y is refused at some size, the solutions' too. CUDA says so, and no
// board is wrong, so it costs no points that a flat block gets there sooner.
void expect_life_or_refusal(LargeRun run, Edges edges) {
  const Size legal{std::min(run.size.width, legal_side), std::min(run.size.height, legal_side)};
  const bool may_be_refused = std::max(run.size.width, run.size.height) > most_blocks_along_y;
  if (may_be_refused && session().on_gpu) run.size = legal;  // A GPU does not say why it refuses.
  Trial trial = large_trial({edges});
  try {
    on_large_board(run.size, [&] { expect_large_run(trial, run); });
  } catch (const Mistake&) {
    const Diagnosis* refusal = trial.find("invalid-launch");
    if (!may_be_refused || refusal == nullptr ||
        refusal->explanation.find("along y") == std::string::npos)
      throw;
    session().note(
        {"grid-limit",
         cuda_emulator::Severity::suspicion,
         text("A launch is refused on a board of ", run.size.width, " x ", run.size.height),
         {},
         refusal->explanation + " A taller block, or a grid-stride loop, would go further."});
    expect_life_or_refusal({legal, run.generations}, edges);
  }
}

}  // namespace

Trial large_trial(const Setup& setup) {
  return Trial({.track_memory = !session().only_screens}, setup);
}

void on_large_board(Size size, const std::function<void()>& body) {
  try {
    body();
  } catch (const Mistake& mistake) {
    throw mistake.with(text("It shows on a board of ", size.width, " x ", size.height,
                            ". The smaller boards are right."));
  }
}

bool add_sweep(const char* suite, const char* check, Edges edges, int most,
               std::pair<int, int> generations) {
  return add_large_case(suite, check, [=] {
    Trial trial = large_trial({edges});
    const auto [fewest, longest] = generations;
    for (int step = 0; step < most; ++step) {
      const Board board = across_the_corners(soup(most + 7 - step, 8 + step));
      expect_leap(trial, board, fewest + step % (longest - fewest + 1));
    }
    // Where a count of blocks goes up, with and without ghost cells.
    constexpr int thin = 9, several_tiles = 32;
    for (const int block : {128, 256, 1024}) {
      for (int side = block - 2; side <= block + 1; ++side) {
        expect_leap(trial, across_the_corners(soup(side, several_tiles + side - block)), fewest);
        expect_leap(trial, across_the_corners(soup(thin, side)), fewest);
      }
    }
    // Whatever is kept from call to call must outlast any mixture of long and short ones.
    if (!trial.last_reply().rows.through_row)
      expect_leaps_in_turn(trial, soup(45, 37), {16, 1, 17, 4, 32, 8, 9, 16});
  });
}

bool add_large_runs(const char* suite, const char* check, Edges edges,
                    std::initializer_list<LargeRun> runs) {
  for (const LargeRun& run : runs)
    add_large_case(suite, check, [=] { expect_life_or_refusal(run, edges); });
  return true;
}

}  // namespace life::checks
