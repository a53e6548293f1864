// What `bench` measured, and the ways to print it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "life/geometry.hpp"

namespace life::app {

// Counted by the emulator for one generation, so the same on every machine.
struct Counted {
  static constexpr Size board{250, 250};

  double global_loads_per_cell = 0;
  double shared_loads_per_cell = 0;
  double sectors_per_request = 0;
  double bytes_copied_per_cell = 0;
  double pinned_share = 0;
  std::uint64_t launches = 0;
};

// All in seconds, and for one generation, except for the set-up.
struct Timing {
  double setup = 0;
  double median = 0;
  double fastest = 0;
  double slowest = 0;
  int runs = 0;
  bool extrapolated = false;  // Each run was a single generation.
  std::optional<double> kernels;
  std::optional<double> transfers;
  std::map<std::string, double> reported_milliseconds;
};

struct BenchRow {
  std::string name;
  std::string label;
  std::string runs_on;
  std::optional<Timing> timing{};
  std::string problem{};  // Why there is no timing.
  std::optional<Counted> counted{};
};

struct BenchResults {
  Size size;
  int generations = 0;
  std::uint64_t seed = 0;
  std::string cpu;
  std::string gpu;
  std::vector<BenchRow> rows;

  double cells() const { return static_cast<double>(size.width) * size.height; }
  // What speed-ups are measured against: the first row with a timing.
  const BenchRow* baseline() const;
};

std::string as_table(const BenchResults& results);
std::string as_markdown(const BenchResults& results);
std::string as_csv(const BenchResults& results);
std::string as_json(const BenchResults& results);

}  // namespace life::app
