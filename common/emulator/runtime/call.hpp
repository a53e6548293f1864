// One call of the runtime API: how it begins, and how it fails.
#pragma once

#include <string>
#include <string_view>

#include "emulator/format.hpp"
#include "emulator/runtime/cuda_api.hpp"
#include "emulator/runtime/runtime.hpp"

namespace cuda_emulator {

// It holds the runtime's lock.
struct Call {
  Call(Runtime& runtime, std::string_view name) : runtime(runtime), name(name) {
    runtime.lock.lock();
  }
  Call(const Call& other) : Call(other.runtime, other.name) {}
  Call& operator=(const Call&) = delete;
  ~Call() { runtime.lock.unlock(); }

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
    return error == cudaSuccess ? error : Runtime::last_error = error;
  }

  // Makes the call fail, and says why.
  cudaError_t refuse(cudaError_t error, const char* cause, std::string_view explanation,
                     const Site& site = {}) const;
  cudaError_t refuse_argument(std::string_view explanation) const {
    return refuse(cudaErrorInvalidValue, "invalid-call", explanation);
  }
  cudaError_t refuse_flags() const { return refuse_argument("It has no such flags."); }
  cudaError_t refuse_handle(std::string_view kind) const;
  cudaError_t check_device(int device) const;
  // For a call that would wait for, or ask about, work that is only being recorded.
  cudaError_t refuse_in_capture() const;
  [[noreturn]] void end_as_unsupported(const std::string& what) const;

  // Calls `use` with the stream, if the device works and the handle is good.
  template <typename Use>
  cudaError_t with_stream(cudaStream_t handle, const Use& use) const {
    if (!enter()) return status();
    Stream* stream = runtime.streams.find(handle);
    if (stream == nullptr) return refuse_handle("stream");
    return runtime.streams.would_wait_for_capture(*stream) ? refuse_in_capture() : use(*stream);
  }
};

// For entry points alone, like current_runtime().
inline Call current_call(std::string_view name) { return {current_runtime(), name}; }

}  // namespace cuda_emulator
