// CUB's scan passes sums between blocks through flags, and Thrust's sort is built on it.
#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "../show.cuh"

__global__ void sum_blocks(const int* values, int* sums) {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage storage;
  const int sum = Reduce(storage).Sum(values[blockIdx.x * 128 + threadIdx.x]);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

int main() {
  constexpr int count = 20'001;
  std::vector<int> numbers(count);
  for (int i = 0; i < count; ++i) numbers[i] = i * 7919 % 10'007 - 5000;
  thrust::device_vector<int> values(numbers.begin(), numbers.end());
  const Integers totals(count), sums(4);

  std::size_t bytes = 0;
  cub::DeviceScan::InclusiveSum(nullptr, bytes, values.data().get(), totals.get(), count);
  void* storage = nullptr;
  cudaMalloc(&storage, bytes);
  SHOW(cub::DeviceScan::InclusiveSum(storage, bytes, values.data().get(), totals.get(), count));
  cudaFree(storage);
  sum_blocks<<<4, 128>>>(totals.get() + count - 512, sums.get());
  sums.show("the scan's end, summed");

  thrust::sort(values.begin(), values.end());
  for (const int at : {0, 1, count / 2, count - 1})
    std::printf("%d\n", static_cast<int>(values[at]));
}
