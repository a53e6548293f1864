// The soup that `bench` times, and what it must become.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "life/board.hpp"
#include "life/geometry.hpp"
#include "life/part_two.hpp"

namespace life::app {

double seconds_of(const std::function<void()>& work);

// Each check throws std::runtime_error, with one plain line, if the result is wrong.
class Task {
 public:
  Task(Size size, std::uint64_t seed);

  // From now on, results are held to this student's version of Life. Empty is Conway's.
  void expect_version(const std::string& code);

  // Runs the generations from the start, and returns their time only if the result is right.
  double verified(Simulation& simulation, int generations, const std::function<double()>& advance);
  void verify(const Board& result, int generations);
  // These two are of the soup itself.
  void verify(const Census& census);
  void verify_heat_map(const std::uint8_t* counts);

  // How long the CPU engine took to make the expected board, if that has been asked for.
  std::optional<double> engine_seconds(int generations) const;

  const Config config;
  const Board start;

 private:
  const Board& expected(int generations);
  const std::vector<std::uint8_t>& expected_heat_map();

  std::string version_;
  std::map<int, Board> expected_of_version_;
  std::map<int, Board> expected_;
  std::map<int, double> engine_seconds_;
  std::vector<std::uint8_t> heat_map_;
  std::optional<Census> census_;
};

}  // namespace life::app
