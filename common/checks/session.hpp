// What this run of the checks is about, and what it has to report besides the verdicts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "emulator/trace.hpp"

namespace life::checks {

struct Count {
  std::string title;
  double value = 0;
};

// What the student's code printed in one run.
struct Printout {
  std::string start;
  std::uint64_t lines = 0;
  std::string run;  // Completes "It printed this ...".
};

struct Session {
  std::vector<std::string> command;  // Starts the worker.
  std::filesystem::path program;     // The worker itself.
  std::filesystem::path source;
  bool on_gpu = false;
  bool stops_at_first_loss = false;  // For a test of a known mistake, which needs only its cause.
  bool only_screens = false;  // A large case that fails will be run again, and explained then.
  std::uint64_t seed = 0;
  std::string variant;            // The student's own version of the task, if they have one.
  std::filesystem::path picture;  // For the first wrong result.
  std::string picture_shown;

  std::string fault;     // Of the machine. With one, the verdicts are worth nothing.
  bool stalled = false;  // The clock stopped a request.
  bool has_drawn = false;
  bool is_attempted = false;                    // Of the check that is running.
  std::vector<cuda_emulator::Diagnosis> notes;  // Worth knowing even if every check passes.
  std::vector<Count> counts;
  std::string counted_on;
  Printout printout;  // Of the latest run that printed, in the check that is running.

  // Keeps the first of each cause.
  void note(const cuda_emulator::Diagnosis& remark) {
    if (std::ranges::count(notes, remark.cause, &cuda_emulator::Diagnosis::cause) == 0) {
      notes.push_back(remark);
    }
  }
};

Session& session();

}  // namespace life::checks
