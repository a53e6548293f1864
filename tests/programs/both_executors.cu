// Cases on which the two executors must agree. The argument chooses one. A comment `// case: cause`
// is on each line that its finding must name.
#include <cstdio>
#include <cstring>

struct Pair {
  int first, second, third;
};

__device__ int sum_of(Pair pair) { return pair.first + pair.second + pair.third; }
__device__ Pair pair_of(int value) { return {value, value, value}; }
__device__ Pair operator+(Pair a, Pair b) { return pair_of(sum_of(a) + sum_of(b)); }

__global__ void swap_loop(int* data) {
  int seen = *data, guess;  // swap_loop: clean
  do {
    guess = seen;
    seen = atomicCAS(data, guess, guess + 1);
  } while (seen != guess);
}

template <bool has_fence>
__device__ bool is_last_block(int* data) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    data[2 + blockIdx.x] = blockDim.x;  // no_fence: global-memory-race
    if (has_fence) __threadfence();     // last_block: clean
    is_last = atomicAdd(&data[1], 1) == gridDim.x - 1;
  }
  __syncthreads();
  return is_last;
}

template <bool has_fence>
__global__ void last_block(int* data) {
  if (is_last_block<has_fence>(data) && threadIdx.x < gridDim.x)
    atomicAdd(data, data[2 + threadIdx.x]);
}

__global__ void lock(int* data) {
  while (atomicCAS(&data[1], 0, 1) != 0) {  // lock: clean
  }
  __threadfence();
  *data += 1;
  __threadfence();
  atomicExch(&data[1], 0);
}

__global__ void wait_in_block(int* data) {
  volatile int* const flag = &data[1 + blockIdx.x];
  if (threadIdx.x == 63) *flag = 1;
  while (threadIdx.x == 0 && *flag == 0) {  // wait_in_block: clean
  }
  atomicAdd(data, 1);
}

__global__ void volatile_sum(volatile int* data) {
  if (threadIdx.x == 0) *data = *data + 64;  // volatile_sum: global-memory-race
}

__global__ void block_scope(int* data) {
  atomicAdd_block(data, 1);  // block_scope: global-memory-race
}

__global__ void zero_in_block(int* data, unsigned block) {
  if (blockIdx.x == block && threadIdx.x == 0) *data = 0;  // zero_first: global-memory-race
  __syncthreads();
  atomicAdd(data, 1);  // zero_last: global-memory-race
}

__global__ void argument(int* data) {
  const Pair* pairs = reinterpret_cast<Pair*>(data);
  data[0] = sum_of(pairs[blockDim.x]);  // argument: out-of-bounds
}

__global__ void result(int* data) {
  Pair* pairs = reinterpret_cast<Pair*>(data);
  pairs[blockDim.x] = pair_of(1);  // result: out-of-bounds
}

__global__ void operand(int* data) {
  const Pair* pairs = reinterpret_cast<Pair*>(data);
  data[0] = (pair_of(1) + pairs[blockDim.x]).first;  // operand: out-of-bounds
}

int main(int /*count*/, char** words) {
  const auto is = [&](const char* name) { return std::strcmp(words[1], name) == 0; };
  int* data;
  cudaMalloc(&data, 64 * sizeof(Pair));
  cudaMemset(data, 0, 64 * sizeof(Pair));
  if (is("swap_loop")) swap_loop<<<4, 64>>>(data);
  if (is("last_block")) last_block<true><<<4, 64>>>(data);
  if (is("no_fence")) last_block<false><<<4, 64>>>(data);
  if (is("lock")) lock<<<4, 64>>>(data);
  if (is("wait_in_block")) wait_in_block<<<4, 64>>>(data);
  if (is("volatile_sum")) volatile_sum<<<4, 64>>>(data);
  if (is("block_scope")) block_scope<<<4, 64>>>(data);
  if (is("zero_first")) zero_in_block<<<4, 64>>>(data, 0);
  if (is("zero_last")) zero_in_block<<<4, 64>>>(data, 3);
  if (is("argument")) argument<<<1, 64>>>(data);
  if (is("result")) result<<<1, 64>>>(data);
  if (is("operand")) operand<<<1, 64>>>(data);
  int total = 0;
  cudaMemcpy(&total, data, sizeof total, cudaMemcpyDeviceToHost);
  cudaFree(data);
  std::puts(total == 4 * 64 ? "ok" : "wrong");
}
