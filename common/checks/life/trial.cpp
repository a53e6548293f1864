#include "checks/life/trial.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "checks/findings.hpp"
#include "checks/life/assigned.hpp"
#include "checks/session.hpp"

namespace life::checks {
namespace {

using cuda_emulator::Severity;
using worker::Command;
using worker::Outcome;

// A solution takes about 60 steps per cell. The fixed part covers a large grid on a tiny board.
constexpr std::uint64_t steps_for_any_board = 150'000'000;
constexpr std::uint64_t steps_per_cell = 2'000;
// Only for code that waits without computing, and for a GPU.
constexpr std::chrono::seconds time_limit{60};
// An unwatched run counts no steps. Running out of this only sends its case to a watched one.
constexpr std::chrono::seconds screening_limit{15};

std::shared_ptr<worker::Worker>& gpu_worker() {
  static std::shared_ptr<worker::Worker> shared;
  return shared;
}

std::shared_ptr<worker::Worker> get_worker() {
  if (gpu_worker()) return gpu_worker();
  auto started = std::make_shared<worker::Worker>(
      session().command, worker::Worker::Settings{
                             .time_limit = session().only_screens ? screening_limit : time_limit});
  if (session().on_gpu) gpu_worker() = started;
  return started;
}

std::string last_lines(std::string output) {
  constexpr std::size_t most_bytes = 400;
  output.erase(output.find_last_not_of(" \n") + 1);
  if (output.size() > most_bytes) output = "..." + output.substr(output.size() - most_bytes);
  return output;
}

}  // namespace

Trial::Trial(const Options& options, const Setup& setup)
    : worker_(get_worker()), options_(options), setup_(setup) {}

worker::Reply Trial::describe_platform() {
  if (!session().on_gpu) return {};
  worker::Reply reply = get_worker()->ask({});
  if (reply.outcome != Outcome::done) finish_platform();
  return reply;
}

void Trial::finish_platform() {
  if (const auto last = std::exchange(gpu_worker(), nullptr)) {
    last->ask({.command = Command::destroy});
    last->finish();
  }
}

worker::Request Trial::request(Command command, int generations) const {
  // On a thin board most threads are idle, and they take steps too.
  const auto cells =
      static_cast<std::uint64_t>(std::max(config_.width, 32)) * std::max(config_.height, 32);
  return {.command = command,
          .config = config_,
          .constraints = setup_.constraints,
          .options = options_,
          .generations = generations,
          .steps = steps_for_any_board + steps_per_cell * cells * generations};
}

void Trial::perform(const Call& call) {
  if (call.request.command == Command::create) calls_.clear();
  calls_.push_back(call);
  accept(call.request.command == Command::load ? worker_->load(call.request, call.board)
                                               : worker_->ask(call.request));
}

void Trial::start(int width, int height) {
  ++simulations_;
  config_ = {width, height, setup_.edges};
  perform({request(Command::create), {}});
}

void Trial::load(const Board& board) { perform({request(Command::load), board}); }

void Trial::advance(int generations) {
  perform({request(Command::advance, generations), {}});
  last_work_ = last_reply_.trace.operations;
}

Trial::Advance Trial::last_advance() const {
  Advance last{Board(config_.width, config_.height)};
  int advances = 0;
  for (const Call& call : calls_) {
    if (call.request.command == Command::load) last = {call.board};
    if (call.request.command != Command::advance) continue;
    last = {expected_after(last.from, last.generations, setup_.edges), call.request.generations,
            ++advances > 1};
  }
  return last;
}

StoredBoard Trial::store() {
  StoredBoard stored{Board(config_.width, config_.height), std::nullopt, {}};
  Board unwritten;
  accept(worker_->store(request(Command::store), stored.cells, unwritten));
  stored.rows = last_reply_.rows;
  if (stored.rows.has_unwritten) stored.unwritten = std::move(unwritten);
  return stored;
}

void Trial::require_analysis() const {
  if (last_reply_.analyses) return;
  throw Mistake("no-analysis", "The simulation has no heat map and no census",
                "In this lesson the class derives from life::AnalysedSimulation, as the starter's "
                "does.");
}

std::vector<std::uint8_t> Trial::heat_map() {
  require_analysis();
  std::vector<std::uint8_t> counts(static_cast<std::size_t>(config_.width) * config_.height);
  accept(worker_->heat_map(request(Command::heat_map), counts));
  return counts;
}

Census Trial::census() {
  require_analysis();
  accept(worker_->ask(request(Command::census)));
  return last_reply_.census;
}

std::vector<cuda_emulator::Resource> Trial::finish() {
  accept(worker_->ask(request(Command::destroy)));
  return last_reply_.held;
}

std::optional<Board> Trial::replay(const Options& options) const {
  try {
    Trial again(options, setup_);
    again.config_ = config_;
    for (Call call : calls_) {
      call.request.options = options;
      again.perform(call);
    }
    return again.store().cells;
  } catch (const Mistake&) {
    return std::nullopt;
  }
}

void Trial::accept(worker::Reply reply) {
  last_reply_ = std::move(reply);
  if (last_reply_.occupancy >= 0) occupancy_ = last_reply_.occupancy;
  reported_a_time_ |= last_reply_.reported_a_time;
  const Trace& latest = last_reply_.trace;
  extend(trace_, latest);

  if (const auto& printed = worker_->printed(); !printed.start.empty()) {
    session().printout = {printed.start, printed.lines,
                          text("on a board of ", config_.width, " x ", config_.height)};
  }

  // Noted here, since a check may catch the mistake and draw its own conclusion from it.
  session().stalled |= last_reply_.outcome == Outcome::timed_out;
  if (last_reply_.outcome == Outcome::lost && session().fault.empty()) {
    session().fault = text("the program ", last_reply_.message, " ", last_lines(worker_->output()));
  }

  if (last_reply_.outcome != Outcome::done) {
    if (worker_ == gpu_worker()) std::exchange(gpu_worker(), nullptr)->finish();
    explain_failure();
  }
  // After a fault the device is dead, whether or not the lesson has noticed.
  const auto is_fault = [](const Diagnosis& found) { return found.severity == Severity::fault; };
  if (std::any_of(latest.diagnoses.begin(), latest.diagnoses.end(), is_fault)) require_no_errors();
}

const Diagnosis* Trial::find(std::string_view cause) const { return find_cause(trace_, cause); }

void Trial::require_no_errors() const { checks::require_no_errors(trace_); }

void Trial::explain_failure() const {
  const std::string board = text("The board was ", config_.width, " x ", config_.height, ".");
  try {
    require_no_errors();
  } catch (const Mistake& mistake) {
    throw mistake.with(board);
  }
  const char* cause = "crash";
  if (last_reply_.outcome == Outcome::threw) cause = "exception";
  if (last_reply_.outcome == Outcome::exited) cause = "exit";
  if (last_reply_.outcome == Outcome::timed_out) cause = "timeout";
  const Mistake mistake(cause, "Your code stops early: " + describe_failure(last_reply_), board);
  worker_->finish();
  const std::string output = last_lines(worker_->output());
  throw output.empty() ? mistake : mistake.with("The last that it printed:\n" + output);
}

}  // namespace life::checks
