// One call of the runtime API: how it begins, and how it fails.
#pragma once

#include <string>
#include <string_view>

#include "emulated/runtime_api.h"
#include "emulator/format.hpp"
#include "emulator/runtime/runtime.hpp"

namespace cuda_emulator {

struct Call {
  Runtime& runtime;
  std::string_view name;

  // False if the device has faulted; the call then returns status().
  bool enter() const {
    runtime.observer().on_stores_done();
    return runtime.findings.device_works();
  }

  // What to return when nothing is wrong with the call itself.
  cudaError_t status() const {
    const cudaError_t error = runtime.findings.device_error();
    return error == cudaSuccess ? error : runtime.last_error = error;
  }

  // Makes the call fail, and says why.
  cudaError_t refuse(cudaError_t error, const char* cause, std::string_view explanation,
                     const Site& site = {}) const;
  cudaError_t refuse_argument(std::string_view explanation) const {
    return refuse(cudaErrorInvalidValue, "invalid-call", explanation);
  }
  cudaError_t refuse_handle(std::string_view kind) const;
};

// For entry points alone, like current_runtime().
inline Call current_call(std::string_view name) { return {current_runtime(), name}; }

}  // namespace cuda_emulator
