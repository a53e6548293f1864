// Static and extern shared memory, and barriers.
#include "show.cuh"

template <int Size>
__global__ void reverse(int* out) {
  __shared__ int values[Size];
  values[threadIdx.x] = 100 * blockIdx.x + threadIdx.x;
  __syncthreads();
  out[blockIdx.x * Size + threadIdx.x] = values[Size - 1 - threadIdx.x];
}

__global__ void reduce(int* out) {
  extern __shared__ int sums[];
  sums[threadIdx.x] = threadIdx.x + blockIdx.x;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

__global__ void vote(int* out) {
  const int count = __syncthreads_count(threadIdx.x % 3 == 0);
  const int any = __syncthreads_or(threadIdx.x == 70);
  const int all = __syncthreads_and(threadIdx.x != 70);
  if (threadIdx.x != 0) return;
  out[0] = count;
  out[1] = any != 0;
  out[2] = all != 0;
}

// A barrier does not wait for threads that have left.
__global__ void leave_early(int* out) {
  __shared__ int value;
  if (threadIdx.x >= 40) return;
  if (threadIdx.x == 39) value = 42;
  __syncthreads();
  if (threadIdx.x < 3) out[threadIdx.x] = value;
}

int main() {
  const Integers many(80);
  reverse<40><<<2, 40>>>(many.get());
  many.show("reversed");
  const Integers few(3);
  reduce<<<3, 1024, 1024 * sizeof(int)>>>(few.get());
  few.show("sums");
  vote<<<1, 100>>>(few.get());
  few.show("votes");
  leave_early<<<1, 128>>>(few.get());
  few.show("after an early exit");
}
