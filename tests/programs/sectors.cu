// Prints the requests and sectors that the emulator counts where a warp's lanes loop unalike.
#include <cstdio>

#include "emulator/control.hpp"

__device__ int value_at(const int* values, int index) { return values[index]; }

__global__ void triangle(const int* in, int* out) {
  int sum = 0;
  for (unsigned row = 0; row < 32; ++row) {
    if (row >= threadIdx.x) sum += in[row * 32 + threadIdx.x];
  }
  if (sum == 1) *out = 0;
}

__global__ void nested(const int* in, int* out) {
  int sum = 0;
  for (int table = 0; table < 4; ++table) {
    for (unsigned row = 0; row <= threadIdx.x / 8; ++row) {
      sum += in[(table * 4 + row) * 32 + threadIdx.x];
    }
  }
  if (sum == 1) *out = 0;
}

__global__ void through_calls(const int* in, int* out) {
  int sum = 0;
  if (threadIdx.x < 8) sum += value_at(in, threadIdx.x);
  sum += value_at(in, 32 + threadIdx.x) + value_at(in, 64 + threadIdx.x);
  if (sum == 1) *out = 0;
}

__global__ void with_continue(const int* in, int* out) {
  int sum = 0;
  unsigned row = 0;
  do {
    if (row % 4 == threadIdx.x / 8) continue;
    sum += in[row * 32 + threadIdx.x];
  } while (++row < 8);
  if (sum == 1) *out = 0;
}

int main() {
  namespace control = cuda_emulator::control;
  cuda_emulator::Options options;
  options.count_sectors = true;
  control::set_options(options);
  int* values = nullptr;
  cudaMalloc(&values, 1024 * sizeof(int));
  cudaMemset(values, 0, 1024 * sizeof(int));
  triangle<<<1, 32>>>(values, values);
  nested<<<1, 32>>>(values, values);
  through_calls<<<1, 32>>>(values, values);
  with_continue<<<1, 32>>>(values, values);
  cudaFree(values);
  // The emulator allocated it, so this program must not free it.
  static const auto* trace = new cuda_emulator::Trace(control::take_trace());
  for (const cuda_emulator::Operation& one : trace->operations) {
    if (one.kind != cuda_emulator::OperationKind::kernel) continue;
    std::printf("%s %lu %lu\n", one.name.c_str(), one.counts.warp_requests, one.counts.sectors);
  }
}
