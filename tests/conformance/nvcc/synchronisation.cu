// Order that is built from atomics and fences: a lock, a last block, a flag and a barrier.
#include <cuda/atomic>
#include <cuda/barrier>

#include "../show.cuh"

__device__ int lock = 0;
__device__ unsigned finished = 0;

// Lanes of one warp compete, so the one that holds the lock must go on while the others spin.
__global__ void count_under_lock(int* total) {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence();
  *total += static_cast<int>(threadIdx.x);
  __threadfence();
  atomicExch(&lock, 0);
}

__global__ void last_block_sums(int* parts) {
  parts[blockIdx.x + 1] = static_cast<int>(blockIdx.x * blockIdx.x);
  __threadfence();
  if (atomicInc(&finished, gridDim.x) != gridDim.x - 1) return;
  __threadfence();
  for (unsigned block = 0; block < gridDim.x; ++block) parts[0] += parts[block + 1];
}

// The first block waits for the second.
__global__ void pass_message(int* values) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> flag(values[0]);
  if (blockIdx.x == 1) {
    values[1] = 42;
    flag.store(1, cuda::memory_order_release);
    return;
  }
  while (flag.load(cuda::memory_order_acquire) == 0) __nanosleep(20);
  values[2] = values[1] + 1;
}

__global__ void meet_at_barrier(int* out) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int tile[64];
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  tile[threadIdx.x] = static_cast<int>(threadIdx.x);
  barrier.arrive_and_wait();
  if (threadIdx.x % 16 == 0) out[threadIdx.x / 16] = tile[63 - threadIdx.x];
}

int main() {
  const Integers total(1), parts(6), message(3), met(4);
  count_under_lock<<<3, 40>>>(total.get());
  total.show("lock");
  last_block_sums<<<5, 1>>>(parts.get());
  parts.show("last block");
  pass_message<<<2, 1>>>(message.get());
  message.show("message");
  meet_at_barrier<<<1, 64>>>(met.get());
  met.show("barrier");
}
