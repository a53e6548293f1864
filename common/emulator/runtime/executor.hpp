// What the runtime has to ask of whatever runs the program's code.
#pragma once

#include "emulator/runtime/events.hpp"
#include "emulator/trace.hpp"

namespace cuda_emulator {

class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  virtual ThreadId running() const = 0;
  virtual Site call_stack() const = 0;
  // Ends the running launch, as a fault does on a GPU. It does not return.
  virtual void abandon_launch() = 0;
};

}  // namespace cuda_emulator
