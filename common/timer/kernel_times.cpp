// Linked into a program that `./course profile` runs on a real GPU. It lists each kernel's time, in
// the order of the launches, as CUPTI has it from the GPU's own clock.
#include <cuda_runtime_api.h>
#include <cupti.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

namespace {

struct Log {
  std::mutex lock;
  std::multimap<std::uint32_t, std::string> lines;  // By the number of the launching call.
};

Log& the_log() {
  static Log& log = *new Log;  // It is written after static objects have gone.
  return log;
}

void CUPTIAPI provide_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = 1 << 20;
  *buffer = new std::uint8_t[*size];
  *most_records = 0;
}

void CUPTIAPI list_kernels(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                           std::size_t /*size*/, std::size_t used) {
  const std::lock_guard held(the_log().lock);
  for (CUpti_Activity* next = nullptr;
       cuptiActivityGetNextRecord(buffer, used, &next) == CUPTI_SUCCESS;) {
    // Newer versions of the record only add to this one.
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(next);
    the_log().lines.emplace(kernel.correlationId,
                            std::to_string(kernel.end - kernel.start) + " " + kernel.name + "\n");
  }
  delete[] buffer;
}

void collect() {
  cudaDeviceSynchronize();
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

void report() {
  collect();
  if (std::FILE* file = std::fopen(std::getenv("COURSE_KERNEL_TIMES"), "w")) {
    for (const auto& [call, line] : the_log().lines) std::fputs(line.c_str(), file);
    std::fclose(file);
  }
}

[[gnu::constructor]] void start_timing() {
  cuptiActivityRegisterCallbacks(provide_buffer, list_kernels);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  cudaFree(nullptr);  // CUDA starts first, so that it is still there when the report is made.
  std::atexit(report);
}

}  // namespace

// The list leaves out all that came before the last call of this.
extern "C" void cuda_profile_from_here() {
  collect();
  const std::lock_guard held(the_log().lock);
  the_log().lines.clear();
}
