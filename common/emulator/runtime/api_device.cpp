// Errors, and what the device says about itself.
#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "emulator/runtime/call.hpp"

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
    ERROR_TEXT(cudaErrorUnknown, "unknown error"),
};

ErrorText text_of(cudaError_t error) {
  for (const ErrorText& known : error_texts) {
    if (known.error == error) return known;
  }
  return {error, "unrecognized error code", "unrecognized error code"};
}

cudaDeviceProp make_properties(const Allocations& allocations) {
  cudaDeviceProp device{};
  std::string_view("CUDA emulator").copy(device.name, sizeof device.name - 1);
  device.major = 7;
  device.minor = 5;
  device.totalGlobalMem = allocations.capacity();
  device.totalConstMem = 64 << 10;
  device.memPitch = 0x7FFFFFFF;
  device.textureAlignment = device::pitch_alignment;
  device.sharedMemPerBlock = device::shared_bytes;
  device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor =
      device::shared_bytes_on_request;
  device.regsPerBlock = device.regsPerMultiprocessor = 64 << 10;
  device.warpSize = device::warp_size;
  device.maxThreadsPerBlock = device::max_block_threads;
  std::copy(device::max_block.begin(), device::max_block.end(), device.maxThreadsDim);
  std::copy(device::max_grid.begin(), device::max_grid.end(), device.maxGridSize);
  device.multiProcessorCount = device::multiprocessors;
  device.maxThreadsPerMultiProcessor = device::max_multiprocessor_threads;
  device.maxBlocksPerMultiProcessor = device::max_multiprocessor_blocks;
  device.l2CacheSize = 1 << 20;
  device.memoryBusWidth = 128;
  device.asyncEngineCount = 2;
  device.concurrentKernels = device.canMapHostMemory = device.unifiedAddressing = 1;
  device.managedMemory = device.concurrentManagedAccess = 1;
  return device;
}

int attribute_of(const cudaDeviceProp& device, cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return device.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX: return device.maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY: return device.maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ: return device.maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX: return device.maxGridSize[0];
    case cudaDevAttrMaxGridDimY: return device.maxGridSize[1];
    case cudaDevAttrMaxGridDimZ: return device.maxGridSize[2];
    case cudaDevAttrMaxSharedMemoryPerBlock: return static_cast<int>(device.sharedMemPerBlock);
    case cudaDevAttrTotalConstantMemory: return static_cast<int>(device.totalConstMem);
    case cudaDevAttrWarpSize: return device.warpSize;
    case cudaDevAttrMaxRegistersPerBlock: return device.regsPerBlock;
    case cudaDevAttrMultiProcessorCount: return device.multiProcessorCount;
    case cudaDevAttrConcurrentKernels: return device.concurrentKernels;
    case cudaDevAttrL2CacheSize: return device.l2CacheSize;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return device.maxThreadsPerMultiProcessor;
    case cudaDevAttrAsyncEngineCount: return device.asyncEngineCount;
    case cudaDevAttrComputeCapabilityMajor: return device.major;
    case cudaDevAttrComputeCapabilityMinor: return device.minor;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return device::shared_bytes_on_request;
    case cudaDevAttrManagedMemory: return device.managedMemory;
    case cudaDevAttrConcurrentManagedAccess: return device.concurrentManagedAccess;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return device.maxBlocksPerMultiProcessor;
  }
  return 0;
}

cudaError_t check_device(const Call& call, int device) {
  if (device == 0) return cudaSuccess;
  return call.refuse(cudaErrorInvalidDevice, "invalid-call", "The only device is 0.");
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
  return runtime.last_error = error;
}

cudaError_t Call::refuse_handle(std::string_view kind) const {
  return refuse(cudaErrorInvalidResourceHandle, "invalid-handle",
                fmt::format("This {} was never created, or has been destroyed.", kind));
}

cudaError_t cudaGetLastError() { return std::exchange(current_runtime().last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return current_runtime().last_error; }
const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return check_device(current_call("cudaSetDevice"), device);
}
cudaError_t cudaSetDeviceFlags(unsigned /*flags*/) { return cudaSuccess; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = make_properties(current_runtime().allocations);
  return check_device(current_call("cudaGetDeviceProperties"), device);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  *value = attribute_of(make_properties(current_runtime().allocations), attribute);
  return check_device(current_call("cudaDeviceGetAttribute"), device);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }
