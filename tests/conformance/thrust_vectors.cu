// thrust::device_vector as a buffer.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <thrust/host_vector.h>

#include "show.cuh"

__global__ void square(int* values) { values[threadIdx.x] *= values[threadIdx.x]; }

int main() {
  const std::vector<int> start{1, 2, 3, 4};
  thrust::device_vector<int> values = start;
  values.resize(6, 5);
  values[0] = 9;
  square<<<1, 6>>>(thrust::raw_pointer_cast(values.data()));
  thrust::device_vector<int> other(8);
  thrust::copy(values.begin(), values.end(), other.begin() + 1);
  thrust::fill(other.begin() + 2, other.begin() + 3, -1);
  values.swap(other);
  const thrust::host_vector<int> result = values;
  for (const int value : result) std::printf("%d ", value);
  std::printf("and %d\n", static_cast<int>(other[3]));
}
