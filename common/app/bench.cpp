// `life bench`: times each lesson on one soup, and counts what it does.
#include "app/bench.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <stdexcept>

#include "app/bench_results.hpp"
#include "app/lesson_process.hpp"
#include "app/memory.hpp"
#include "app/option_values.hpp"
#include "life/cpu_engine.hpp"
#include "life/reference.hpp"
#include "life/soup.hpp"
#include "worker/tally.hpp"

namespace life::app {
namespace {

// A CPU row that would take longer than this is timed on single generations.
constexpr double seconds_for_a_row = 10;

struct BenchOptions {
  Size size{4096, 4096};
  int generations = 20;
  int runs = 5;
  std::uint64_t seed = 1;
  std::string (*format)(const BenchResults&) = as_table;
};

struct WrongBoard : std::runtime_error {
  WrongBoard() : std::runtime_error("wrong board, so not timed") {}
};

template <typename Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The soup, and what it must become.
class Task {
 public:
  Task(Size size, std::uint64_t seed)
      : config{size.width, size.height}, start(random_soup(size.width, size.height, 0.5, seed)) {}

  // Runs the generations from the start, and returns their time only if the result is right.
  double verified(Simulation& simulation, int generations, const std::function<double()>& advance) {
    simulation.load(start);
    const double seconds = advance();
    Board result = start;
    simulation.store(result);
    if (result != expected(generations)) throw WrongBoard();
    return seconds;
  }

  const Config config;
  const Board start;

 private:
  // The plain reference is too slow for these boards, so it samples the fast engine's last step.
  const Board& expected(int generations) {
    if (const auto known = expected_.find(generations); known != expected_.end())
      return known->second;
    const auto engine = make_cpu_engine(config);
    Board before = start;
    Board after = start;
    engine->load(start);
    engine->advance(generations - 1);
    engine->store(before);
    engine->advance(1);
    engine->store(after);
    constexpr std::int64_t samples = 100'000;
    for (std::int64_t cell = 0; cell < start.cell_count();
         cell += start.cell_count() / samples + 1) {
      const int x = static_cast<int>(cell % start.width());
      const int y = static_cast<int>(cell / start.width());
      if (after.get(x, y) != conway.next(before.get(x, y), count_neighbours(before, x, y))) {
        throw std::logic_error("the built-in engine disagrees with the reference");
      }
    }
    return expected_[generations] = std::move(after);
  }

  std::map<int, Board> expected_;
};

// `run(n)` gives the verified time of n generations.
Timing time_runs(const BenchOptions& options, bool may_extrapolate,
                 const std::function<double(int)>& run) {
  const double warm_up = run(1);
  Timing timing;
  timing.extrapolated = may_extrapolate && options.generations > 1 &&
                        warm_up * options.generations * options.runs > seconds_for_a_row;
  timing.runs = timing.extrapolated ? std::min(options.runs, 3) : options.runs;
  const int generations = timing.extrapolated ? 1 : options.generations;
  std::vector<double> times(timing.runs);
  for (double& time : times) time = run(generations) / generations;
  timing.median = median(times);
  timing.fastest = *std::min_element(times.begin(), times.end());
  timing.slowest = *std::max_element(times.begin(), times.end());
  return timing;
}

void add_spans(Timing& timing, const std::vector<worker::Span>& spans, int generations) {
  using cuda_emulator::OperationKind;
  for (const worker::Span& span : spans) {
    if (span.kind == OperationKind::local_copy) continue;
    std::optional<double>& total =
        span.kind == OperationKind::kernel ? timing.kernels : timing.transfers;
    total =
        total.value_or(0) + 1e-9 * static_cast<double>(span.end_ns - span.start_ns) / generations;
  }
}

Timing time_lesson(const BuiltLesson& lesson, Task& task, const BenchOptions& options,
                   std::string& gpu) {
  LessonProcess process(lesson, task.config, LessonProcess::Purpose::time, options.generations);
  const bool on_gpu = lesson.runs_on == "gpu";
  Timing timing = time_runs(options, !on_gpu, [&](int generations) {
    return task.verified(process, generations,
                         [&] { return process.advance(generations, false).seconds; });
  });
  timing.setup = process.setup_seconds();
  timing.reported_milliseconds = process.reported_times();
  if (!on_gpu) return timing;
  gpu = process.device();
  // Profiling slows each call a little, so it gets a run of its own.
  task.verified(process, options.generations, [&] {
    add_spans(timing, process.advance(options.generations, true).spans, options.generations);
    return 0.0;
  });
  return timing;
}

Counted count_lesson(const BuiltLesson& lesson, std::uint64_t seed) {
  Task task(Counted::board, seed);
  LessonProcess process(lesson, task.config, LessonProcess::Purpose::count);
  worker::Tally tally;
  task.verified(process, 1, [&] {
    tally = worker::tally(process.advance(1, false).trace.operations);
    return 0.0;
  });
  const auto ratio = [](std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  };
  const std::uint64_t cells = task.start.cell_count();
  const std::uint64_t copied = tally.bytes_transferred();
  return {.global_loads_per_cell = ratio(tally.kernels.global_loads, cells),
          .shared_loads_per_cell = ratio(tally.kernels.shared_loads, cells),
          .sectors_per_request = ratio(tally.kernels.sectors, tally.kernels.warp_requests),
          .bytes_copied_per_cell = ratio(copied, cells),
          .pinned_share = ratio(copied - tally.pageable_bytes, copied),
          .launches = tally.launches};
}

BenchRow measure_lesson(const BuiltLesson& lesson, Task& task, const BenchOptions& options,
                        std::string& gpu) {
  BenchRow row{lesson.name, lesson.label, lesson.runs_on};
  row.problem = lesson.problem;
  if (!row.problem.empty()) return row;
  try {
    if (!lesson.checked.empty()) row.counted = count_lesson(lesson, options.seed);
    if (lesson.runs_on == "emulator") {
      row.problem = "needs a GPU";
    } else {
      row.timing = time_lesson(lesson, task, options, gpu);
    }
  } catch (const std::runtime_error& error) {
    row.problem = error.what();
    if (row.problem.starts_with(lesson.label)) row.problem.erase(0, lesson.label.size() + 1);
  }
  return row;
}

BenchRow measure_built_in_engine(Task& task, const BenchOptions& options) {
  std::unique_ptr<Simulation> engine;
  const double setup = seconds_of([&] { engine = make_cpu_engine(task.config); });
  Timing timing = time_runs(options, true, [&](int generations) {
    return task.verified(*engine, generations,
                         [&] { return seconds_of([&] { engine->advance(generations); }); });
  });
  timing.setup = setup;
  return {"built-in", "bit-packed CPU engine", "cpu", timing};
}

std::string cpu_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name"))
      return line.substr(std::min(line.find(':') + 2, line.size()));
  }
  utsname system{};
  uname(&system);
  return system.machine;
}

void show_progress(const std::string& doing) {
  if (isatty(STDERR_FILENO) != 0) std::fprintf(stderr, "\r%s\033[K", doing.c_str());
}

int run_bench(const BenchOptions& options) {
  const std::vector<BuiltLesson> lessons = built_lessons();
  // Seven packed boards here and in the lesson's process, and two of a lesson's own.
  int bits_per_cell = 7;
  for (const BuiltLesson& lesson : lessons) {
    if (lesson.runs_on != "emulator")
      bits_per_cell = std::max(bits_per_cell, 7 + 2 * lesson.bits_per_cell);
  }
  BenchResults results{options.size, options.generations, options.seed, cpu_name(), "", {}};
  require_memory(results.cells() * bits_per_cell / 8, options.size);

  Task task(options.size, options.seed);
  for (const BuiltLesson& lesson : lessons) {
    show_progress("Timing " + lesson.label);
    results.rows.push_back(measure_lesson(lesson, task, options, results.gpu));
  }
  show_progress("Timing the built-in engine");
  results.rows.push_back(measure_built_in_engine(task, options));
  show_progress("");
  std::fputs(options.format(results).c_str(), stdout);
  return 0;
}

auto to_format(const std::string& name) {
  const std::map<std::string, std::string (*)(const BenchResults&)> formats{
      {"table", as_table}, {"md", as_markdown}, {"csv", as_csv}, {"json", as_json}};
  if (!formats.contains(name)) throw std::invalid_argument("table, md, csv or json");
  return formats.at(name);
}

}  // namespace

const BenchRow* BenchResults::baseline() const {
  const auto first =
      std::find_if(rows.begin(), rows.end(), [](const BenchRow& row) { return row.timing; });
  return first == rows.end() ? nullptr : &*first;
}

Command bench_command() {
  const auto options = std::make_shared<BenchOptions>();
  // `./course` reads these itself, to build the lessons that they name.
  const auto for_course = [](const std::string& /*value*/) {
    if (std::getenv("LIFE_LESSONS") == nullptr)
      throw std::runtime_error("this needs ./course bench");
  };
  constexpr int most = std::numeric_limits<int>::max();
  return {"bench",
          "Time the lessons on a random soup, and count what they do",
          "--solution --lessons 03,05,07 --size 8192x8192",
          {{"--lessons", "01,03,...", "Which lessons (default: all)", for_course},
           {"--solution", "", "The solutions, and not your files", for_course},
           {"--experiments", "", "Add the variants of the solutions that the pages discuss",
            for_course},
           {"--recorded", "", "Only show the table that was recorded on an H100", for_course},
           {"--size", "WxH", "The board (default: 4096x4096)",
            [=](const std::string& value) { options->size = to_size(value); }},
           {"--generations", "N", "In each run (default: 20)",
            [=](const std::string& value) { options->generations = to_int(value, 1, most); }},
           {"--runs", "N", "Timed runs of each lesson, after a warm-up (default: 5)",
            [=](const std::string& value) { options->runs = to_int(value, 1, 1000); }},
           {"--seed", "N", "Of the soup (default: 1)",
            [=](const std::string& value) { options->seed = to_seed(value); }},
           {"--format", "FORMAT", "table (default), md, csv or json",
            [=](const std::string& value) { options->format = to_format(value); }}},
          [=] { return run_bench(*options); }};
}

}  // namespace life::app
