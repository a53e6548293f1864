// Coordinates, arguments, templates, printf, and variables in the device's memory spaces.
#include "show.cuh"

__constant__ int factors[3] = {1, 2, 3};
__device__ int total = 5;

struct Pair {
  char small;
  long long large;
};

__global__ void coordinates(int* out) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * 12 + thread] = block * 1000 + threadIdx.z * 100 + threadIdx.y * 10 + threadIdx.x;
}

// Each thread has its own copy of the arguments.
template <typename T, int Step>
__global__ void arguments(int* out, T value, Pair pair) {
  value += Step * threadIdx.x;
  out += threadIdx.x;
  *out = static_cast<int>(value + pair.small + (pair.large >> 32));
}

__global__ void symbols(int* out) {
  out[threadIdx.x] = factors[threadIdx.x];
  atomicAdd(&total, factors[threadIdx.x]);
}

__global__ void greet() { printf("block %u says %s\n", blockIdx.x, "hello"); }

int main() {
  const Integers many(48);
  coordinates<<<dim3(2, 1, 2), dim3(3, 2, 2)>>>(many.get());
  many.show("coordinates");

  const Integers few(3);
  arguments<float, 10><<<1, 3>>>(few.get(), 1, Pair{2, 3LL << 32});
  few.show("arguments");

  const int replacement = 7;
  SHOW(cudaMemcpyToSymbol(factors, &replacement, sizeof(int), sizeof(int)));
  SHOW(cudaMemcpyToSymbol(factors, &replacement, sizeof(int), sizeof factors));
  SHOW(cudaMemcpy(factors, &replacement, sizeof(int), cudaMemcpyHostToDevice));
  void* address = nullptr;
  SHOW(cudaGetSymbolAddress(&address, total));
  SHOW(cudaMemcpy(address, &replacement, sizeof(int), cudaMemcpyHostToDevice));
  symbols<<<1, 3>>>(few.get());
  few.show("constants");
  int sum = 0;
  SHOW(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  std::printf("total %d\n", sum);

  greet<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
}
