// `life bench`: times each lesson on one soup, and counts what it does.
#include "app/bench/bench.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>

#include "app/bench/measure.hpp"
#include "app/bench/results.hpp"
#include "app/memory.hpp"
#include "app/option_values.hpp"
#include "app/terminal.hpp"
#include "files/atomic_file.hpp"
#include "patterns/scanning.hpp"

namespace life::app {
namespace {

constexpr Size usual_size{4096, 4096};
constexpr std::size_t most_sizes = 16;
// Where `./course bench --html` wants the results, to make its page from.
constexpr const char* results_for_course = "LIFE_RESULTS";

struct BenchOptions : Workload {
  std::vector<Size> sizes;
  std::vector<int> block_sizes;
  std::uint64_t device_memory = 0;
  std::string format = "table";
  std::string estimate_for = "h100";
  std::filesystem::path save;

  void set_sizes(std::vector<Size> chosen) {
    if (!sizes.empty()) throw std::runtime_error("give --size or --sizes, not both");
    sizes = std::move(chosen);
  }
};

void require_feature(const std::vector<BuiltLesson>& lessons, const std::string& feature,
                     const std::string& option) {
  if (std::ranges::any_of(lessons, [&](const BuiltLesson& one) { return one.has(feature); }))
    return;
  throw std::runtime_error(option + " needs a lesson with the feature \"" + feature +
                           "\" in lessons/course.json");
}

// One entry for each row of the table.
std::vector<BuiltLesson> lessons_to_measure(const BenchOptions& options) {
  const std::vector<BuiltLesson> built = built_lessons();
  if (!options.block_sizes.empty()) require_feature(built, "launch-shape", "--block-sizes");
  if (options.device_memory != 0) require_feature(built, "memory-budget", "--device-memory");
  std::vector<BuiltLesson> rows;
  for (BuiltLesson lesson : built) {
    if (lesson.has("memory-budget")) lesson.constraints.device_memory = options.device_memory;
    if (options.block_sizes.empty() || !lesson.has("launch-shape")) {
      rows.push_back(lesson);
      continue;
    }
    for (const int threads : options.block_sizes) {
      BuiltLesson& row = rows.emplace_back(lesson);
      row.constraints.launch.threads_per_block = threads;
      row.label += ", blocks of " + std::to_string(threads);
    }
  }
  return rows;
}

std::vector<int> to_block_sizes(std::string_view text) {
  std::vector<int> sizes;
  do {
    sizes.push_back(to_block_size(patterns::take_until(text, ",")));
  } while (!text.empty());
  return sizes;
}

std::vector<Size> to_sizes(std::string_view text) {
  std::vector<Size> sizes;
  do {
    const std::string one(patterns::take_until(text, ","));
    const Size size = to_size(one.find_first_of("xX") == one.npos ? one + "x" + one : one);
    if (sizes.size() == most_sizes || std::ranges::count(sizes, size) != 0) {
      throw std::invalid_argument("at most " + std::to_string(most_sizes) + " sizes, each once");
    }
    sizes.push_back(size);
  } while (!text.empty());
  return sizes;
}

void require_memory_for(const std::vector<BuiltLesson>& lessons, Size size) {
  // Seven packed boards here and in the lesson's process, and two of a lesson's own.
  int bits_per_cell = 7;
  for (const BuiltLesson& lesson : lessons) {
    const int heat_maps = lesson.has("analysis") ? 3 * 8 : 0;
    if (lesson.runs_on != "emulator")
      bits_per_cell = std::max(bits_per_cell, 7 + 2 * lesson.bits_per_cell + heat_maps);
  }
  require_memory(static_cast<double>(size.area()) * bits_per_cell / 8, size);
}

void add_ceilings(BenchResults& results) {
  try {
    results.ceilings = measure_ceilings(results.size);
  } catch (const std::runtime_error& error) {
    results.ceilings_problem = error.what();
    return;
  }
  for (BenchRow& row : results.rows) {
    if (!row.timing || !row.counted) continue;
    Habits habits = row.counted->habits;
    // A lesson may divide the timed board and its generations otherwise than the counted ones.
    habits.generations_per_launch = row.timing->generations_per_launch.value_or(
        std::min<double>(habits.generations_per_launch, results.generations));
    row.bound = bound_of(habits, *results.ceilings);
  }
}

BenchResults measure_at(Size size, const std::vector<BuiltLesson>& lessons,
                        const std::vector<BenchRow>& counted, const BenchOptions& options,
                        StatusLine& status) {
  BenchResults results{size, options.generations, options.seed, this_machine()};
  const std::string at_size = " at " + to_string(size);
  status.set("Making the soup" + at_size);
  Task task(size, options.seed);
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    status.set("Timing " + lessons[i].label + at_size);
    results.rows.push_back(timed_row(counted[i], lessons[i], task, options, results.gpu));
    if (!counted[i].counted || lessons[i].profiled.empty()) continue;
    status.set("Estimating " + lessons[i].label + at_size);
    add_estimate(results.rows.back(), lessons[i], size, options, options.estimate_for);
  }
  status.set("Timing the built-in engine" + at_size);
  results.rows.push_back(measure_built_in_engine(task, options));
  if (!results.gpu.empty()) {
    status.set("Measuring the ceilings" + at_size);
    add_ceilings(results);
  }
  return results;
}

Sweep measure_all(const std::vector<Size>& sizes, const std::vector<BuiltLesson>& lessons,
                  const BenchOptions& options) {
  StatusLine status;
  std::vector<BenchRow> counted;
  for (const BuiltLesson& lesson : lessons) {
    status.set("Counting " + lesson.label);
    counted.push_back(counted_row(lesson, options.seed));
  }
  Sweep sweep;
  for (const Size size : sizes)
    sweep.push_back(measure_at(size, lessons, counted, options, status));
  return sweep;
}

int run_bench(const BenchOptions& options) {
  const std::vector<BuiltLesson> lessons = lessons_to_measure(options);
  const std::vector<Size> sizes = options.sizes.empty() ? std::vector{usual_size} : options.sizes;
  // What can be refused is refused before the wait.
  for (const Size size : sizes) require_memory_for(lessons, size);
  std::optional<files::AtomicFile> saved;
  if (!options.save.empty()) saved.emplace(options.save);

  const Sweep sweep = measure_all(sizes, lessons, options);
  if (saved) {
    saved->write(as_json(sweep));
    saved->commit();
  }
  if (const char* path = std::getenv(results_for_course)) files::write_file(path, as_json(sweep));
  if (options.format == "json" || options.format == "csv") {
    std::fputs((options.format == "json" ? as_json(sweep) : as_csv(sweep)).c_str(), stdout);
  } else {
    print_table(sweep, options.format);
  }
  return 0;
}

std::string to_format(const std::string& name) {
  if (name == "table" || name == "md" || name == "csv" || name == "json") return name;
  throw std::invalid_argument("table, md, csv or json");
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
  return {
      "bench",
      "Time the lessons on a random soup, and count what they do",
      "--lessons 01,02 --size 1000x1000",
      {{"--lessons", "01,03,...", "Which lessons (default: all)", for_course},
       {"--solution", "", "The solutions, and not your files", for_course},
       {"--experiments", "", "Add the variants of the solutions that the pages discuss",
        for_course},
       {"--recorded", "", "Only show the table that was recorded on an H100", for_course},
       {"--size", "WxH", "The board (default: 4096x4096)",
        [=](const std::string& value) { options->set_sizes({to_size(value)}); }},
       {"--sizes", "N,WxH,...", "Several boards, one after another; N is a square",
        [=](const std::string& value) { options->set_sizes(to_sizes(value)); }},
       {"--generations", "N", "In each run (default: 20)",
        [=](const std::string& value) { options->generations = to_int(value, 1, most); }},
       {"--runs", "N", "Timed runs of each lesson, after a warm-up (default: 5)",
        [=](const std::string& value) { options->runs = to_int(value, 1, 1000); }},
       {"--seed", "N", "Of the soup (default: 1)",
        [=](const std::string& value) { options->seed = to_seed(value); }},
       {"--block-sizes", "32,64,...", "Lesson 09: a row for each of these (default: 256)",
        [=](const std::string& value) { options->block_sizes = to_block_sizes(value); }},
       {"--device-memory", "BYTES", "Lesson 11: its budget (default: a quarter of a byte a cell)",
        [=](const std::string& value) { options->device_memory = to_bytes(value); }},
       {"--estimate-for", "GPU", "With no GPU: h100 (default), a100, rtx4090 or t4",
        [=](const std::string& value) { options->estimate_for = value; }},
       {"--no-estimates", "", "With no GPU, only count", for_course},
       {"--format", "FORMAT", "table (default), md, csv or json",
        [=](const std::string& value) { options->format = to_format(value); }},
       {"--save", "FILE.json", "Also keep the results, for ./course compare",
        [=](const std::string& value) { options->save = to_path(value); }},
       {"--html", "FILE.html", "Also write a report with a chart and timelines", for_course}},
      [=] { return run_bench(*options); }};
}

}  // namespace life::app
