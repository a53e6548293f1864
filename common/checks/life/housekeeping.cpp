// Leaks, and errors that go unreported.
#include "checks/experiments.hpp"
#include "checks/life/assigned.hpp"
#include "checks/life/boards.hpp"
#include "checks/life/gpu_habits.hpp"

namespace life::checks {
namespace {

using cuda_emulator::Resource;
using worker::Outcome;

constexpr Size small_size{48, 36};

Board small_board() { return soup(small_size.width, small_size.height); }

void step_once(Trial& trial, int generations, const Board& board = small_board()) {
  trial.start(board.width(), board.height());
  trial.load(board);
  trial.advance(generations);
  if (!trial.last_reply().analyses) return;
  trial.heat_map();
  trial.census();
}

Reaction react_to(const Options& failure, int generations) {
  Trial trial(failure);
  try {
    step_once(trial, generations);
    const bool is_right = trial.store().cells == expected_after(small_board(), generations);
    trial.require_no_errors();
    if (!trial.trace().failure_injected) return Reaction::never_failed;
    return is_right && failure.failing_allocation >= 0 ? Reaction::coped : Reaction::ignored;
  } catch (const Mistake& mistake) {
    const worker::Reply& reply = trial.last_reply();
    const bool says_so = (reply.outcome == Outcome::threw && !reply.was_given_null) ||
                         (reply.outcome == Outcome::exited && reply.status != 0);
    return reaction_in(mistake, says_so);
  }
}

// Returns how many launches there were.
int make_each_call_fail(int generations, bool only_launches) {
  Trial normal;
  step_once(normal, generations);
  normal.finish();
  normal.require_no_errors();
  Trace calls = normal.trace();
  if (only_launches) calls.acquired.clear();
  return require_failures_reported(
      calls, [=](const Options& failure) { return react_to(failure, generations); });
}

}  // namespace

void releases_everything() { releases_everything_after({}, small_size, 1); }

void releases_everything_after(const Options& options, Size size, int generations) {
  const Board board = soup(size.width, size.height);
  Trial trial(options);
  step_once(trial, generations, board);
  const std::vector<Resource> after_one = trial.finish();
  step_once(trial, generations, board);
  const std::vector<Resource> after_two = trial.finish();
  trial.require_no_errors();
  require_no_growth(after_one, after_two, board.cell_count() - 1,
                    "It is still there after the simulation was destroyed, and each new simulation "
                    "adds more.");
}

void reports_failures() {
  if (make_each_call_fail(1, false) > 0) return;
  plays_life_on_a_soup();  // Then this check waits for the same mistake as the Life checks.
  throw Mistake("no-kernel", "No kernel is launched yet", "");
}

void reports_failures_in_a_leap(int generations) {
  reports_failures();
  make_each_call_fail(generations, true);
}

}  // namespace life::checks
