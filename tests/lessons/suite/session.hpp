// What this run of the checks is about, and what it has to report besides the verdicts.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "emulator/trace.hpp"

namespace life::checks {

struct Session {
  std::vector<std::string> command;  // Starts the worker.
  std::filesystem::path program;     // The worker itself.
  std::filesystem::path source;
  bool on_gpu = false;
  std::uint64_t seed = 0;
  std::filesystem::path picture;  // For the first wrong board.
  std::string picture_shown;

  bool has_drawn = false;
  std::vector<cuda_emulator::Diagnosis> notes;  // Worth knowing even if every check passes.
};

Session& session();

}  // namespace life::checks
