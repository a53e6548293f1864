// What the programs that hold `./course profile` to a real GPU have in common.
//
//   PROGRAM small    launches each case once, at a size whose every block can be counted
//   PROGRAM large    the same, at a size that is worth timing
//   PROGRAM timed    launches the large cases over and over, and prints their times
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "cuda/check.cuh"

namespace suite {

inline std::string mode;

inline void start(int count, char** arguments) { mode = count > 1 ? arguments[1] : "small"; }
inline int sized(int small, int large) { return mode == "small" ? small : large; }
inline int blocks_for(long long items, int each) { return (items + each - 1) / each; }

// A number that depends on nothing but `index`.
__host__ __device__ inline std::uint32_t scrambled(std::uint32_t index) {
  index = (index ^ index >> 16) * 0x7FEB352D;
  index = (index ^ index >> 15) * 0x846CA68B;
  return index ^ index >> 16;
}

// Device memory whose element i starts as value(i).
template <typename T>
class Array {
 public:
  explicit Array(std::size_t count) {
    CUDA_CHECK(cudaMalloc(&data_, count * sizeof(T)));
    CUDA_CHECK(cudaMemset(data_, 0, count * sizeof(T)));
  }
  template <typename Value>
  Array(std::size_t count, Value value) {
    std::vector<T> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = value(i);
    CUDA_CHECK(cudaMalloc(&data_, count * sizeof(T)));
    CUDA_CHECK(cudaMemcpy(data_, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { cudaFree(data_); }

  T* get() const { return data_; }

 private:
  T* data_ = nullptr;
};

inline float random_float(std::size_t index) { return scrambled(index) / 4294967296.0F; }

// The median over batches of launches that follow each other, so the caches are as warm as they
// get.
template <typename Launch>
float microseconds_of(const Launch& launch) {
  constexpr int batches = 5;
  constexpr int launches = 10;
  cudaEvent_t start, stop;
  CUDA_CHECK(cudaEventCreate(&start));
  CUDA_CHECK(cudaEventCreate(&stop));
  std::vector<float> times(batches);
  for (float& time : times) {
    launch();
    CUDA_CHECK(cudaEventRecord(start));
    for (int i = 0; i < launches; ++i) launch();
    CUDA_CHECK(cudaEventRecord(stop));
    CUDA_CHECK(cudaEventSynchronize(stop));
    CUDA_CHECK(cudaEventElapsedTime(&time, start, stop));
  }
  CUDA_CHECK(cudaEventDestroy(start));
  CUDA_CHECK(cudaEventDestroy(stop));
  std::sort(times.begin(), times.end());
  return times[batches / 2] * 1000 / launches;
}

// `launch` launches one kernel. Versions of one `problem` compute the same thing.
template <typename Launch>
void run(const std::string& problem, const std::string& version, const Launch& launch) {
  launch();
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  if (mode != "timed") return;
  std::printf("case|%s|%s|%.2f\n", problem.c_str(), version.c_str(), microseconds_of(launch));
}

}  // namespace suite
