// Measures one row of the timing table.
#pragma once

#include <cstdint>
#include <string>

#include "app/bench/results.hpp"
#include "app/bench/task.hpp"
#include "app/lesson_engine.hpp"

namespace life::app {

struct Workload {
  int generations = 20;
  int runs = 5;
  std::uint64_t seed = 1;
};

// The part of a row that is the same at every board size. A lesson that fails, here or when it is
// timed, gets a row that says why.
BenchRow counted_row(const BuiltLesson& lesson, std::uint64_t seed);
// `gpu` is set to the device's name if one was used.
BenchRow timed_row(BenchRow counted, const BuiltLesson& lesson, Task& task,
                   const Workload& workload, std::string& gpu);
BenchRow measure_built_in_engine(Task& task, const Workload& workload);

// Or the reason why there is none. `gpu` is a name in grading/profile/gpus.json.
void add_estimate(BenchRow& row, const BuiltLesson& lesson, Size size, const Workload& workload,
                  const std::string& gpu);

}  // namespace life::app
