#include "app/bench/measure.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>

#include "app/lesson_process.hpp"
#include "life/cpu_engine.hpp"
#include "worker/tally.hpp"

namespace life::app {
namespace {

// A CPU row that would take longer than this is timed on single generations.
constexpr double seconds_for_a_row = 10;

// `run(n)` gives the verified time of n generations.
Timing time_runs(const Workload& workload, bool may_extrapolate,
                 const std::function<double(int)>& run) {
  const double warm_up = run(1);
  Timing timing;
  timing.extrapolated = may_extrapolate && workload.generations > 1 &&
                        warm_up * workload.generations * workload.runs > seconds_for_a_row;
  timing.runs = timing.extrapolated ? std::min(workload.runs, 3) : workload.runs;
  const int generations = timing.extrapolated ? 1 : workload.generations;
  std::vector<double> times(timing.runs);
  for (double& time : times) time = run(generations) / generations;
  timing.median = median(times);
  timing.fastest = *std::min_element(times.begin(), times.end());
  timing.slowest = *std::max_element(times.begin(), times.end());
  return timing;
}

// The device's own times, in seconds. Nothing where CUPTI saw no such work.
struct DeviceTime {
  std::optional<double> kernels;
  std::optional<double> transfers;

  void add(const worker::Reply& reply, int generations = 1) {
    using cuda_emulator::OperationKind;
    for (const worker::Span& span : reply.spans) {
      if (span.kind == OperationKind::local_copy) continue;
      std::optional<double>& total = span.kind == OperationKind::kernel ? kernels : transfers;
      const double seconds = 1e-9 * static_cast<double>(span.end_ns - span.start_ns);
      total = total.value_or(0) + seconds / generations;
    }
  }
};

// Profiling slows each call a little, so it gets a run of its own.
void profile(LessonProcess& process, Task& task, int generations, Timing& timing) {
  DeviceTime stepping;
  DeviceTime once;
  Board result = task.start;
  process.set_profiled(true);
  process.load(task.start);
  once.add(process.last_reply());
  process.advance(generations);
  stepping.add(process.last_reply(), generations);
  timing.timeline = measured_timeline(process.last_reply().spans, generations);
  const auto launches = std::ranges::count(
      process.last_reply().spans, cuda_emulator::OperationKind::kernel, &worker::Span::kind);
  if (launches > 0) timing.generations_per_launch = generations / static_cast<double>(launches);
  process.store(result);
  once.add(process.last_reply());
  process.set_profiled(false);
  task.verify(result, generations);
  timing.kernels = stepping.kernels;
  timing.transfers = stepping.transfers;
  timing.load_and_store_transfers = once.transfers;
}

// `ask` puts a question to the process, and verifies the answer.
QueryTime time_query(LessonProcess& process, int runs, const std::function<void()>& ask) {
  ask();  // To warm up.
  std::vector<double> times(runs);
  for (double& time : times) {
    ask();
    time = process.last_reply().seconds;
  }
  DeviceTime device;
  process.set_profiled(true);
  ask();
  device.add(process.last_reply());
  process.set_profiled(false);
  return {median(times), device.kernels};
}

Timing time_lesson(const BuiltLesson& lesson, Task& task, const Workload& workload,
                   std::string& gpu) {
  task.expect_version(lesson.variant);
  LessonProcess process(lesson, task.config, LessonProcess::Purpose::time, workload.generations);
  const bool on_gpu = lesson.runs_on == "gpu";
  const auto run = [&](int generations) {
    return task.verified(process, generations, [&] {
      process.advance(generations);
      return process.last_reply().seconds;
    });
  };
  // CUDA loads a kernel at its first launch, and these lessons may keep some for longer runs.
  if (on_gpu && lesson.bits_per_cell == 1) run(workload.generations);
  Timing timing = time_runs(workload, !on_gpu, run);
  timing.setup = process.setup_seconds();
  timing.reported_milliseconds = process.reported_times();
  timing.occupancy = process.reported_occupancy();
  if (!on_gpu) return timing;
  gpu = process.device();
  profile(process, task, workload.generations, timing);
  if (lesson.has("analysis")) {
    process.load(task.start);
    timing.heat_map =
        time_query(process, workload.runs, [&] { task.verify_heat_map(process.heat_map()); });
    timing.census = time_query(process, workload.runs, [&] { task.verify(process.census()); });
  }
  return timing;
}

Counted count_lesson(BuiltLesson lesson, std::uint64_t seed) {
  const Counted::Sample sample = lesson.bits_per_cell == 1 ? Counted::packed : Counted::usual;
  lesson.constraints.device_memory = 0;  // That budget was meant for the board that is timed.
  Task task(sample.board, seed);
  task.expect_version(lesson.variant);
  LessonProcess process(lesson, task.config, LessonProcess::Purpose::count);
  std::vector<cuda_emulator::Operation> operations;
  task.verified(process, sample.generations, [&] {
    process.advance(sample.generations);
    operations = process.last_reply().trace.operations;
    return 0.0;
  });
  const worker::Tally tally = worker::tally(operations);
  const auto ratio = [](std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  };
  const std::uint64_t updates = task.start.cell_count() * sample.generations;
  const std::uint64_t copied = tally.bytes_transferred();
  return {.sample = sample,
          .global_loads_per_cell = ratio(tally.kernels.global_loads, updates),
          .shared_loads_per_cell = ratio(tally.kernels.shared_loads, updates),
          .sectors_per_request = ratio(tally.kernels.sectors, tally.kernels.warp_requests),
          .bytes_copied_per_cell = ratio(copied, updates),
          .pinned_share = ratio(copied - tally.pageable_bytes, copied),
          .launches = tally.launches,
          .global_bytes_per_cell = ratio(tally.global_bytes(), updates),
          .device_bytes_per_cell = ratio(process.peak_device_bytes(), task.start.cell_count()),
          .habits = habits_of(operations, static_cast<double>(task.start.cell_count()),
                              sample.generations, lesson.bits_per_cell),
          .model = modelled_timeline(operations, sample.generations)};
}

std::string problem_of(const BuiltLesson& lesson, const std::runtime_error& error) {
  const std::string problem = error.what();
  return problem.starts_with(lesson.label) ? problem.substr(lesson.label.size() + 1) : problem;
}

}  // namespace

BenchRow counted_row(const BuiltLesson& lesson, std::uint64_t seed) {
  BenchRow row{lesson.name, lesson.label, lesson.runs_on};
  row.problem = lesson.problem;
  if (lesson.has("launch-shape")) row.block_size = lesson.constraints.launch.threads_per_block;
  if (lesson.runs_on == "cpu") row.threads = 1;
  if (!row.problem.empty()) return row;
  try {
    if (!lesson.checked.empty()) row.counted = count_lesson(lesson, seed);
    if (lesson.runs_on == "emulator") row.problem = "needs a GPU";
  } catch (const std::runtime_error& error) {
    row.problem = problem_of(lesson, error);
  }
  return row;
}

BenchRow timed_row(BenchRow counted, const BuiltLesson& lesson, Task& task,
                   const Workload& workload, std::string& gpu) {
  BenchRow row = std::move(counted);
  if (lesson.has("memory-budget")) {
    const std::uint64_t budget = lesson.constraints.device_memory;
    row.device_memory = budget != 0 ? budget : worker::usual_device_memory(task.config);
  }
  if (!row.problem.empty()) return row;
  try {
    row.timing = time_lesson(lesson, task, workload, gpu);
  } catch (const std::runtime_error& error) {
    row.problem = problem_of(lesson, error);
  }
  return row;
}

BenchRow measure_built_in_engine(Task& task, const Workload& workload) {
  task.expect_version("");
  std::unique_ptr<Simulation> engine;
  const CpuPlan plan = plan_cpu_engine(task.config);
  const double setup = seconds_of([&] { engine = make_cpu_engine(task.config, conway, plan); });
  // Single generations would understate the engine. Once it has played the whole workload to
  // verify a lesson, that is known to be affordable, if need be in fewer runs.
  const std::optional<double> whole_run = task.engine_seconds(workload.generations);
  Workload affordable = workload;
  if (whole_run && *whole_run * workload.runs > seconds_for_a_row) {
    affordable.runs = std::max(1, static_cast<int>(seconds_for_a_row / *whole_run));
  }
  Timing timing = time_runs(affordable, !whole_run, [&](int generations) {
    return task.verified(*engine, generations,
                         [&] { return seconds_of([&] { engine->advance(generations); }); });
  });
  timing.setup = setup;
  BenchRow row{"built-in", "bit-packed CPU engine", "cpu", timing};
  row.threads = plan.threads;
  row.instruction_set = to_string(plan.instructions);
  return row;
}

}  // namespace life::app
