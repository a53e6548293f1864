// Compiled by nvcc together with a lesson, since the rest of the course needs no CUDA Toolkit.
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

#include "worker/platform.hpp"

#ifdef LIFE_HAS_CUPTI
#include <cupti.h>
#endif

namespace life::worker {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

std::string version(int number) {
  return std::to_string(number / 1000) + "." + std::to_string(number % 1000 / 10);
}

#ifdef LIFE_HAS_CUPTI

using cuda_emulator::OperationKind;

// CUPTI reports the GPU's own timestamps, so the lesson's code needs no timers and can hide
// nothing.
constexpr CUpti_ActivityKind activities[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                             CUPTI_ACTIVITY_KIND_MEMCPY};

std::mutex spans_mutex;
std::vector<Span> spans;

void CUPTIAPI provide_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  *size = 1 << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *max_records = 0;
}

// Newer CUPTI versions only append to these records, so CUDA 12.0's layouts go on working.
void CUPTIAPI read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t used) {
  const std::lock_guard lock(spans_mutex);
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
      spans.push_back({OperationKind::kernel, kernel.streamId, kernel.start, kernel.end});
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
      OperationKind kind = OperationKind::local_copy;
      if (copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD) kind = OperationKind::upload;
      if (copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH) kind = OperationKind::download;
      spans.push_back({kind, copy.streamId, copy.start, copy.end});
    }
  }
  std::free(buffer);
}

// If CUPTI refuses, as it does under another profiler, there are no spans and `bench` says so.
void start_profile() {
  cuptiActivityRegisterCallbacks(provide_buffer, read_buffer);
  for (const auto kind : activities) cuptiActivityEnable(kind);
}

std::vector<Span> end_profile() {
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  for (const auto kind : activities) cuptiActivityDisable(kind);
  const std::lock_guard lock(spans_mutex);
  return std::exchange(spans, {});
}

#else

void start_profile() {}
std::vector<Span> end_profile() { return {}; }

#endif

class GpuPlatform final : public Platform {
 public:
  std::string start() override {
    int chosen = 0;
    if (const char* turn = std::getenv(gpu_turn_variable)) {
      int count = 0;
      check(cudaGetDeviceCount(&count));
      chosen = std::atoi(turn) % count;
      check(cudaSetDevice(chosen));
    }
    // This creates the context, which would otherwise be billed to the lesson's first call.
    check(cudaFree(nullptr));
    cudaDeviceProp device{};
    int driver = 0;
    check(cudaGetDeviceProperties(&device, chosen));
    check(cudaDriverGetVersion(&driver));
    return std::string(device.name) + " (CUDA " + version(CUDART_VERSION) + ", driver for " +
           version(driver) + ")";
  }

  // compute-sanitizer looks for leaks only when the context is destroyed.
  void stop() override { cudaDeviceReset(); }

  void before(const Request& request) override {
    if (request.profiled) start_profile();
  }
  void after(const Request& request, Reply& reply) override {
    if (request.profiled) reply.spans = end_profile();
  }
  void synchronize() override { check(cudaDeviceSynchronize()); }
};

}  // namespace

Platform& platform() {
  static auto& instance = *new GpuPlatform;  // It must outlive the lesson's call of exit().
  return instance;
}

}  // namespace life::worker
