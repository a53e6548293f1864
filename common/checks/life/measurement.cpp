#include "checks/life/measurement.hpp"

#include <bit>
#include <list>
#include <tuple>

#include "checks/life/assigned.hpp"
#include "checks/life/boards.hpp"

namespace life::checks {
namespace {

std::list<Measurement>& made() {
  static std::list<Measurement> measurements;
  return measurements;
}

}  // namespace

double agreement(const Board& one, const Board& other) {
  std::int64_t different = 0;
  for (std::size_t i = 0; i < one.word_count(); ++i) {
    different += std::popcount(one.row(0)[i] ^ other.row(0)[i]);
  }
  return 1 - static_cast<double>(different) / static_cast<double>(one.cell_count());
}

const Measurement& Measurement::with(const Plan& plan) {
  const auto key = [](const Plan& one) {
    const worker::Constraints& limits = one.setup.constraints;
    return std::tie(one.size, one.generations, one.setup.edges, limits.launch.blocks,
                    limits.launch.threads_per_block, limits.device_memory, one.counts_sectors,
                    one.follows_data);
  };
  for (const Measurement& measurement : made()) {
    if (key(measurement.plan_) == key(plan)) return measurement;
  }
  return made().emplace_back(Measurement(plan));
}

const Measurement* Measurement::largest() {
  const Measurement* found = nullptr;
  for (const Measurement& run : made()) {
    if (run.plan_.setup.constraints.launch.blocks != 0) continue;
    if (found == nullptr || run.cell_updates() > found->cell_updates()) found = &run;
  }
  return found;
}

Measurement::Measurement(const Plan& plan)
    : plan_(plan),
      board_(soup(plan.size.width, plan.size.height)),
      trial_({.count_sectors = plan.counts_sectors, .follow_data = plan.follows_data}, plan.setup) {
  try {
    trial_.start(board_.width(), board_.height());
    trial_.load(board_);
    row_allocations_ = trial_.store().rows.allocations;
    try {
      trial_.advance(plan.generations);
    } catch (const Mistake& mistake) {
      stopped_by_ = mistake;
    }
    step_ = trial_.last_reply().trace.operations;
    tally_ = worker::tally(step_);
    host_stores_ = trial_.last_reply().trace.host_stores;
    host_bytes_loaded_ = trial_.last_reply().trace.host_bytes_loaded;
    returned_early_ = trial_.last_reply().left_work_queued;
    first_diagnoses_ = trace().diagnoses;
    if (stopped_by_) return;
    const StoredBoard result = trial_.store();
    first_diagnoses_ = trace().diagnoses;
    first_result_ = result.cells;
    row_allocations_ = std::max(row_allocations_, result.rows.allocations);
    trial_.advance(1);
    acquired_later_ = trial_.last_reply().trace.acquired;
    timed_later_ = trial_.last_reply().trace.timed;
  } catch (const Mistake& mistake) {
    stopped_by_ = mistake;
  }
}

const Operation* Measurement::main_kernel() const { return busiest_kernel(step_); }

std::uint64_t Measurement::bytes_acquired(Space space) const {
  std::uint64_t bytes = 0;
  for (const cuda_emulator::Resource& resource : trace().acquired) {
    if (resource.space == space) bytes += resource.bytes;
  }
  return bytes;
}

void Measurement::require(bool reached, const Mistake& missing) const {
  if (reached) return;
  if (stopped_by_) throw Mistake(*stopped_by_);
  trial_.require_no_errors();
  throw Mistake(missing);
}

void Measurement::forbid(std::string_view cause) const {
  for (const Diagnosis& found : first_diagnoses_) {
    if (found.cause == cause) throw Mistake(found);
  }
  if (stopped_by_) throw Mistake(*stopped_by_);
}

void Measurement::require_mostly_life() const {
  if (stopped_by_) throw Mistake(*stopped_by_);
  const Board expected = expected_after(board_, plan_.generations, plan_.setup.edges);
  // Life thins out, and an empty board would soon agree with it on nine cells in ten.
  const double enough = plan_.generations == 1 ? 0.9 : 0.95;
  if (first_result_ && agreement(*first_result_, expected) >= enough) return;
  expect_life(board_, 1, plan_.setup);
  expect_leap(board_, plan_.generations, plan_.setup);
  throw Mistake("unrepeatable", "The same board gives different results in different runs",
                "Does the code use the time, random numbers, or a variable that was never set?");
}

std::optional<Board> Measurement::experiment(const Options& options) const {
  try {
    Trial trial(options, plan_.setup);
    trial.start(board_.width(), board_.height());
    trial.load(board_);
    trial.advance(plan_.generations);
    return trial.store().cells;
  } catch (const Mistake&) {
    return std::nullopt;
  }
}

}  // namespace life::checks
