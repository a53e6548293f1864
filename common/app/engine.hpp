// Something that can step a world: the course's own CPU engine, or a lesson.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "life/cores.hpp"
#include "life/geometry.hpp"
#include "life/lesson.hpp"
#include "life/rule.hpp"

namespace life::app {

struct Engine {
  std::string label;
  std::string runs_on;    // "cpu", "emulator" or "gpu"
  int bits_per_cell = 1;  // Of the memory that it takes on this machine, all its boards together.
  // Throws std::runtime_error, with one plain line, if it cannot run such a world. Once the token
  // is stopped, no call on the simulation may hang.
  std::function<std::unique_ptr<Simulation>(const Config&, Rule, const std::stop_token&)> start;
  bool analyses = false;  // Its simulations are AnalysedSimulations, whose heat map is drawn.

  // The emulator's time says nothing about a GPU's, and must never be taken for it.
  bool is_emulated() const { return runs_on == "emulator"; }
  // "03-naive-kernel on the emulator"
  std::string description() const;
  // Its own memory, and one packed board for its caller.
  double bytes_needed(Size board) const;
};

Engine cpu_engine(int cores = usable_cores());

struct EngineChoices {
  std::optional<std::string> lesson;
  bool solution = false;
  std::optional<int> blocks;
  std::optional<int> block_size;
  std::optional<std::uint64_t> device_memory;
};

// The options that fill in `choices`, which must outlive them.
std::vector<Option> engine_options(EngineChoices& choices);

struct Engines {
  std::vector<Engine> all;  // The CPU engine, then the lessons that `./course` built.
  std::size_t chosen = 0;
  std::optional<std::size_t> tuned{};  // The course's own GPU engine, if `./course` offers it,
  std::optional<std::size_t> tuned_for_small_boards{};  // and its second.
};

// Throws std::runtime_error if the choices name a lesson that is not among them, or ask of it
// what it cannot do.
Engines find_engines(const EngineChoices& choices, int cores = usable_cores());

}  // namespace life::app
