// Lessons as engines for the `life` program. `./course` builds the lessons that a command names
// and lists them in a file, whose path it passes in the environment variable LIFE_LESSONS.
#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "life/lesson.hpp"
#include "life/rule.hpp"
#include "worker/protocol.hpp"

namespace life::app {

struct BuiltLesson {
  std::string name;       // "03-naive-kernel"
  std::string label;      // The name, and "(solution)" or the like if it is not the student's file.
  std::string runs_on;    // "cpu", "emulator" or "gpu"
  std::string worker;     // The program that runs it; empty if there is none,
  std::string problem;    // and then this says why, in a line.
  std::string checked;    // The same file built for counting, if the command asked for that.
  std::string profiled;   // And for an estimate, where there is nvcc and no GPU.
  bool wraps = false;     // Whether it can wrap the board's edges.
  int bits_per_cell = 8;  // Of one board, as the lesson stores it.
  std::vector<std::string> features{};  // As in lessons/course.json.
  std::string variant{};                // The student's own version of Life, if they have one.
  worker::Constraints constraints{};    // From this command's options.

  bool has(std::string_view feature) const;
};

// The lessons that `./course` built for this command, in course order. None if `life` was started
// some other way.
std::vector<BuiltLesson> built_lessons();

// Starts the lesson in a process of its own. Throws std::runtime_error, with one plain line, if it
// lacks the rule or the edges; so does any later call if the lesson fails, or once `stop` is set.
std::unique_ptr<Simulation> start_lesson(const BuiltLesson& lesson, const Config& config, Rule rule,
                                         const std::stop_token& stop);

}  // namespace life::app
