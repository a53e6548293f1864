// The steps from a CUDA source file to a program that runs on the emulator.
#pragma once

#include <string>

#include "emulator/driver/system.hpp"
#include "emulator/source/rewriter/spaces.hpp"

namespace cuda_emulator::driver {

struct Build {
  std::string source;
  std::string program;
  bool checked = true;
  bool for_debugger = false;
  Words preprocessor_flags;
  std::string compiler = "g++";
  std::string emulator_sources = CUDA_EMULATOR_SOURCES;
  // The library that reads the findings, and may hold main(). By default it is the reporter.
  std::string host;
  Words libraries;      // To be linked as well.
  std::string exports;  // A version script: what the host may call in the program.
  std::string cache;
  std::string temporaries;
};

struct StepFailed {
  std::string tool;
  Finished step;
};

// Returns the compiler's warnings. Throws StepFailed, rewriter::Refusal or std::system_error.
std::string build_program(const Build& build);

}  // namespace cuda_emulator::driver
