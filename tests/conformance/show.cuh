// What the conformance programs share. Each prints what it sees, and nothing that varies by GPU.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

// Prints a call's status, and then the error that it left behind, which is cleared.
#define SHOW(...) show_status(#__VA_ARGS__, (__VA_ARGS__))

inline void show_status(const char* call, cudaError_t status) {
  std::printf("%s: %d, last error %d\n", call, status, cudaGetLastError());
}

// Zeroed integers in device memory.
class Integers {
 public:
  explicit Integers(int count) : count_(count) {
    cudaMalloc(&values_, count * sizeof(int));
    cudaMemset(values_, 0, count * sizeof(int));
  }
  Integers(const Integers&) = delete;
  Integers& operator=(const Integers&) = delete;
  ~Integers() { cudaFree(values_); }

  int* get() const { return values_; }

  void show(const char* label) const {
    std::vector<int> values(count_);
    const cudaError_t status =
        cudaMemcpy(values.data(), values_, count_ * sizeof(int), cudaMemcpyDeviceToHost);
    std::printf("%s (%d):", label, status);
    for (const int value : values) std::printf(" %d", value);
    std::printf("\n");
  }

 private:
  int count_;
  int* values_ = nullptr;
};
