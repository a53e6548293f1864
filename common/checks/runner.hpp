// Runs one lesson's checks on one worker. `./course check` writes the settings, and presents the
// report.
#pragma once

#include <optional>
#include <string>

namespace life::checks {

// What the runner has to know of a kind of exercise.
class Exercise {
 public:
  struct Platform {
    std::string name{};
    std::optional<std::string> unusable{};  // Why the GPU cannot be used.
  };

  Exercise() = default;
  Exercise(const Exercise&) = delete;
  Exercise& operator=(const Exercise&) = delete;
  virtual ~Exercise() = default;

  // Before the first check.
  virtual Platform start() = 0;
  // After the checks. An answer to another student's version of the task earns nothing.
  virtual bool is_the_assigned_task() { return true; }
  // After the last. This is the time to show counts.
  virtual void finish() = 0;
};

// A whole main(), for the arguments SETTINGS.json REPORT.json. Returns 0 if all checks pass, 1 if
// one fails, and 2 if there is no report.
int run_checks(int count, char** arguments, Exercise& exercise);

}  // namespace life::checks
