// What the runtime calls share.
#pragma once

#include <string_view>

#include "emulated/runtime_api.h"
#include "emulator/runtime/machine.hpp"
#include "emulator/text.hpp"

namespace cuda_emulator {

// Every call starts with this. False if the device has faulted; the call then returns status().
inline bool enter_call() {
  machine.monitor.settle();
  return machine.is_healthy();
}

inline cudaError_t refuse_argument(std::string_view call, std::string explanation) {
  return machine.refuse(cudaErrorInvalidValue, "invalid-call", call, std::move(explanation));
}

inline cudaError_t refuse_handle(std::string_view call, std::string_view kind) {
  return machine.refuse(cudaErrorInvalidResourceHandle, "invalid-handle", call,
                        text("This ", kind, " was never created, or has been destroyed."));
}

// The call stack is only worth its cost when somebody will read it.
inline Site call_site() { return machine.instrumented ? machine.program.here() : Site{}; }

inline void note_acquired(Space space, std::size_t bytes, const Site& site) {
  if (machine.instrumented) machine.trace.acquired.push_back({space, bytes, site});
}

// Adds to Trace::upload_digest.
void note_upload(const void* bytes, std::size_t size);

}  // namespace cuda_emulator
