// Errors: their names, and how a call comes to fail.
#include <array>
#include <string_view>
#include <utility>

#include "emulator/runtime/call.hpp"
#include "emulator/runtime/describe.hpp"

using namespace cuda_emulator;

namespace {

struct ErrorText {
  cudaError_t error;
  const char* name;
  const char* description;
};

#define ERROR_TEXT(error, description) \
  ErrorText { error, #error, description }

// The descriptions are the ones that CUDA prints, so that what a user sees here is what they
// will see, and search for, on a GPU.
constexpr std::array error_texts{
    ERROR_TEXT(cudaSuccess, "no error"),
    ERROR_TEXT(cudaErrorInvalidValue, "invalid argument"),
    ERROR_TEXT(cudaErrorMemoryAllocation, "out of memory"),
    ERROR_TEXT(cudaErrorInitializationError, "initialization error"),
    ERROR_TEXT(cudaErrorCudartUnloading, "driver shutting down"),
    ERROR_TEXT(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    ERROR_TEXT(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    ERROR_TEXT(cudaErrorInvalidSymbol, "invalid device symbol"),
    ERROR_TEXT(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    ERROR_TEXT(cudaErrorInsufficientDriver,
               "CUDA driver version is insufficient for CUDA runtime version"),
    ERROR_TEXT(cudaErrorMissingConfiguration, "__global__ function call is not configured"),
    ERROR_TEXT(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    ERROR_TEXT(cudaErrorInvalidDevice, "invalid device ordinal"),
    ERROR_TEXT(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    ERROR_TEXT(cudaErrorNotReady, "device not ready"),
    ERROR_TEXT(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    ERROR_TEXT(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    ERROR_TEXT(cudaErrorLaunchTimeout, "the launch timed out and was terminated"),
    ERROR_TEXT(cudaErrorAssert, "device-side assert triggered"),
    ERROR_TEXT(cudaErrorHostMemoryAlreadyRegistered,
               "part or all of the requested memory range is already mapped"),
    ERROR_TEXT(cudaErrorHostMemoryNotRegistered,
               "pointer does not correspond to a registered memory region"),
    ERROR_TEXT(cudaErrorMisalignedAddress, "misaligned address"),
    ERROR_TEXT(cudaErrorLaunchFailure, "unspecified launch failure"),
    ERROR_TEXT(cudaErrorNotSupported, "operation not supported"),
    ERROR_TEXT(cudaErrorStreamCaptureUnsupported,
               "operation not permitted when stream is capturing"),
    ERROR_TEXT(cudaErrorUnknown, "unknown error"),
#ifdef CUDA_EMULATOR_TOOLKIT
    ERROR_TEXT(cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"),
    ERROR_TEXT(cudaErrorInvalidDeviceFunction, "invalid device function"),
    ERROR_TEXT(cudaErrorIllegalState, "the operation cannot be performed in the present state"),
    ERROR_TEXT(cudaErrorPeerAccessAlreadyEnabled, "peer access is already enabled"),
    ERROR_TEXT(cudaErrorPeerAccessNotEnabled, "peer access has not been enabled"),
    ERROR_TEXT(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    ERROR_TEXT(cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"),
    ERROR_TEXT(cudaErrorGraphExecUpdateFailure,
               "the graph update was not performed because it included changes which violated "
               "constraints specific to instantiated graph update"),
#endif
};

ErrorText text_of(cudaError_t error) {
  for (const ErrorText& known : error_texts) {
    if (known.error == error) return known;
  }
  return {error, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

cudaError_t Call::refuse(cudaError_t error, const char* cause, std::string_view explanation,
                         const Site& site) const {
  if (runtime.findings.is_new(cause)) {
    runtime.findings.add({cause,
                          Severity::error,
                          fmt::format("{} fails with {}", name, text_of(error).name),
                          {{"called", site.empty() ? runtime.program.here() : site}},
                          std::string(explanation)});
  }
  return Runtime::last_error = error;
}

cudaError_t Call::refuse_handle(std::string_view kind) const {
  return refuse(cudaErrorInvalidResourceHandle, "invalid-handle",
                fmt::format("This {} was never created, or has been destroyed.", kind));
}

cudaError_t Call::check_device(int device) const {
  const int count = runtime.model.count;
  if (device >= 0 && device < count) return cudaSuccess;
  return refuse(
      cudaErrorInvalidDevice, "invalid-call",
      count == 1 ? "The only device is 0." : fmt::format("The devices are 0 to {}.", count - 1));
}

cudaError_t Call::refuse_in_capture() const {
  return refuse(cudaErrorStreamCaptureUnsupported, "call-in-capture",
                "Between cudaStreamBeginCapture and cudaStreamEndCapture, work is recorded and not "
                "run, so nothing can wait for it. The default stream would, so give every launch "
                "and copy the stream that is captured.");
}

void Call::end_as_unsupported(const std::string& what) const {
  runtime.findings.end_process(unsupported(what));
}

cudaError_t cudaPeekAtLastError() {
  current_call("cudaPeekAtLastError").runtime.unnoticed_failure.reset();
  return Runtime::last_error;
}

cudaError_t cudaGetLastError() {
  cudaPeekAtLastError();
  return std::exchange(Runtime::last_error, cudaSuccess);
}

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }
