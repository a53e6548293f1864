#include "app/lesson_process.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>

#include "emulator/text.hpp"

namespace life::app {
namespace {

using cuda_emulator::text;
using worker::Command;

constexpr std::uint64_t steps_for_counting = 1'000'000'000;
constexpr std::size_t plenty_for_a_median = 10000;

// Somebody who watches a run can stop it. A table must get past a lesson that hangs, so it allows
// a time that is generous even for a serial loop.
worker::Worker::Settings settings_for(LessonProcess::Purpose purpose, const Config& config,
                                      int generations, const std::stop_token& stop) {
  if (purpose == LessonProcess::Purpose::show) return {.shows_output = true, .stop = stop};
  const double updates = 1.0 * config.width * config.height * generations;
  return {.time_limit = std::chrono::seconds(static_cast<int>(std::min(60 + updates / 5e6, 1e6)))};
}

}  // namespace

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

LessonProcess::LessonProcess(const BuiltLesson& lesson, const Config& config, Purpose purpose,
                             int generations, const std::stop_token& stop)
    : lesson_(lesson),
      config_(config),
      purpose_(purpose),
      worker_({purpose == Purpose::count ? lesson.checked : lesson.worker},
              settings_for(purpose, config, generations, stop)) {
  const std::uint64_t budget = lesson.constraints.device_memory;
  if (budget != 0 && budget < worker::least_device_memory(config)) {
    throw std::runtime_error(text("--device-memory must be at least ",
                                  worker::least_device_memory(config), " for a board this wide"));
  }
  const worker::Reply greeting = worker_.ask({});
  if (greeting.outcome == worker::Outcome::threw) {
    throw std::runtime_error("the GPU cannot be used: " + greeting.message);
  }
  device_ = accept(greeting).message;
  setup_seconds_ = accept(worker_.ask(request(Command::create))).seconds;
}

LessonProcess::~LessonProcess() {
  if (purpose_ != Purpose::show) return;
  worker_.ask(request(Command::destroy));  // A lesson may print its own totals as it ends.
  worker_.finish();  // So may a profiler, which loses its last records if the process is killed.
  for (const auto& [label, milliseconds] : reported_times()) {
    std::fprintf(stderr, "%s: your timer \"%s\" has a median of %.3f ms\n", lesson_.label.c_str(),
                 label.c_str(), milliseconds);
  }
  if (occupancy_) {
    std::fprintf(stderr, "%s: your occupancy on the %s is %.0f%%\n", lesson_.label.c_str(),
                 lesson_.runs_on.c_str(), 100 * *occupancy_);
  }
}

worker::Request LessonProcess::request(Command command) const {
  worker::Request request{.command = command,
                          .config = config_,
                          .constraints = lesson_.constraints,
                          .timed = true,
                          .profiled = profiled_};
  if (purpose_ == Purpose::count) {
    request.options.count_sectors = true;
    request.steps = steps_for_counting;
  }
  return request;
}

void LessonProcess::load(const Board& board) {
  accept(worker_.load(request(Command::load), board));
}

void LessonProcess::advance(int generations) {
  worker::Request advance = request(Command::advance);
  advance.generations = generations;
  accept(worker_.ask(advance));
}

void LessonProcess::store(Board& board) { store_as_asked(request(Command::store), board); }

void LessonProcess::load_rows(int first, const Board& rows) {
  worker::Request asked = request(Command::load_rows);
  asked.rows = {first, rows.height()};
  accept(worker_.load(asked, rows));
}

void LessonProcess::store_rows(int first, Board& rows) {
  worker::Request asked = request(Command::store_rows);
  asked.rows = {first, rows.height()};
  store_as_asked(asked, rows);
}

void LessonProcess::store_as_asked(const worker::Request& asked, Board& board) {
  Board unwritten;
  const worker::RowFindings rows = accept(worker_.store(asked, board, unwritten)).rows;
  if (rows.bad_value != 0) {
    fail(text("cell (", rows.bad_x, ", ", rows.bad_y, ") holds ", rows.bad_value, ", not 0 or 1"));
  }
}

const std::uint8_t* LessonProcess::heat_map() {
  heat_map_.resize(static_cast<std::size_t>(config_.width) * config_.height);
  accept(worker_.heat_map(request(Command::heat_map), heat_map_));
  const auto bad = std::ranges::find_if(heat_map_, [](std::uint8_t count) { return count > 8; });
  if (bad != heat_map_.end()) {
    const std::ptrdiff_t cell = bad - heat_map_.begin();
    fail(text("its heat map gives cell (", cell % config_.width, ", ", cell / config_.width, ") ",
              int{*bad}, " live neighbours"));
  }
  return heat_map_.data();
}

Census LessonProcess::census() { return accept(worker_.ask(request(Command::census))).census; }

std::map<std::string, double> LessonProcess::reported_times() const {
  std::map<std::string, double> medians;
  for (const auto& [label, times] : times_) medians[label] = median(times);
  return medians;
}

const worker::Reply& LessonProcess::accept(worker::Reply reply) {
  if (reply.outcome != worker::Outcome::done) fail(describe_failure(reply));
  for (const cuda_emulator::Diagnosis& diagnosis : reply.trace.diagnoses) {
    if (diagnosis.severity != cuda_emulator::Severity::suspicion) fail(diagnosis.headline);
  }
  for (const worker::ReportedTime& time : reply.times) {
    std::vector<double>& times = times_[time.label];
    if (times.size() < plenty_for_a_median) times.push_back(time.milliseconds);
  }
  if (reply.occupancy >= 0) occupancy_ = reply.occupancy;
  peak_device_bytes_ = std::max(peak_device_bytes_, reply.trace.peak_device_bytes);
  return last_reply_ = std::move(reply);
}

void LessonProcess::fail(const std::string& reason) const {
  throw std::runtime_error(text(lesson_.label, " fails: ", reason, "; see ./course check ",
                                lesson_.name.substr(0, lesson_.name.find('-'))));
}

}  // namespace life::app
