// One small mistake, or one thing that only looks like a mistake, for each name that it is given.
// The comments at the ends of lines say what must be found there.
#include <cstdio>
#include <cub/block/block_load.cuh>
#include <map>
#include <string>
#include <thread>

constexpr int count = 64;
int* values;  // On the device, and zero.

int fetch(int index) {
  int value = -1;
  cudaMemcpy(&value, values + index, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

__global__ void store(int* to, int value) {
  to[threadIdx.x] = value;  // use_after_free: use-after-free
}

__global__ void load_in_library(int* data) {
  int items[4];
  cub::LoadDirectBlocked(threadIdx.x, data, items);  // in_a_header: out-of-bounds
  if (items[0] + items[3] == 7) data[0] = 1;
}

__global__ void load_vector(int* data) {
  const int2 pair = *reinterpret_cast<int2*>(data + 1);  // misaligned: misaligned-access
  data[0] = pair.x + pair.y;
}

__global__ void overrun_tile(int* data) {
  __shared__ int tile[32];
  tile[threadIdx.x] = 1;  // shared_overrun: shared-out-of-bounds
  __syncthreads();
  data[threadIdx.x] = tile[data[threadIdx.x]];
}

__global__ void copy_first(const int* from, int* to) {
  *to = *from;  // uninitialised: unwritten-read
}

__global__ void two_barriers(int* data) {
  if (threadIdx.x < 32) {
    data[threadIdx.x] = 1;
    __syncthreads();  // divergence: barrier-divergence
    data[threadIdx.x] += 5;
  } else {
    __syncthreads();  // divergence: barrier-divergence
    atomicAdd(data + threadIdx.x, 1);
  }
}

__global__ void shuffle(int* data) {
  const int other = __shfl_xor_sync(0xFFFF, threadIdx.x, 1);  // wrong_mask: invalid-warp-operation
  data[threadIdx.x] = other;
}

__global__ void spin(volatile int* flag) {
  while (*flag == 0) continue;  // endless: endless-loop
}

// Block 0 waits for block 1, which has not even begun.
template <bool with_fence>
__global__ void hand_over(int* data) {
  if (blockIdx.x == 1) {
    data[1] = 42;                     // no_fence: global-memory-race
    if (with_fence) __threadfence();  // fence: clean
    atomicExch(data, 1);
  } else {
    while (atomicAdd(data, 0) == 0) continue;
    __threadfence();
    data[2] = data[1];  // no_fence: global-memory-race
  }
}

__global__ void count_in_block(int* total) {
  atomicAdd_block(total, 1);  // narrow_scope: global-memory-race
}

__global__ void overrun_heap(int* data) {
  int* own = static_cast<int*>(malloc(4 * sizeof(int)));
  own[data[0] + 4] = 1;  // kernel_heap: out-of-bounds
  free(own);
}

bool two_streams(bool with_event) {
  cudaStream_t first, second;
  cudaEvent_t done;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEventCreate(&done);
  store<<<1, 32, 0, first>>>(values, 1);  // streams: stream-race
  cudaEventRecord(done, first);
  if (with_event) cudaStreamWaitEvent(second, done);  // event: clean
  store<<<1, 32, 0, second>>>(values, 2);             // streams: stream-race
  cudaEventDestroy(done);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
  return fetch(0) == 2;
}

__global__ void mark(int* other) { *other = 9; }  // no_peer_access: other-devices-memory

bool two_devices(bool with_access) {
  int* far;
  cudaSetDevice(1);
  cudaMalloc(&far, sizeof(int));
  store<<<1, 1>>>(far, 5);
  cudaMemcpyPeer(values + 1, 0, far, 1, sizeof(int));
  if (with_access) cudaDeviceEnablePeerAccess(0, 0);  // peers: clean
  mark<<<1, 1>>>(values);
  cudaDeviceSynchronize();
  cudaFree(far);
  cudaSetDevice(0);
  return fetch(0) == 9 && fetch(1) == 5;
}

bool host_threads() {
  const auto work = [](int half) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    for (int i = 1; i <= 200; ++i) store<<<1, 32, 0, stream>>>(values + 32 * half, i + half);
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
  };
  std::thread other(work, 1);  // threads: clean
  work(0);
  other.join();
  return fetch(0) == 200 && fetch(32) == 201;
}

bool callback() {
  int* pinned;
  cudaMallocHost(&pinned, 2 * sizeof(int));
  store<<<1, 1>>>(pinned, 3);
  const auto twice = [](void* pair) {
    static_cast<int*>(pair)[1] = 2 * static_cast<int*>(pair)[0];
  };
  cudaLaunchHostFunc(nullptr, twice, pinned);  // callback: clean
  cudaDeviceSynchronize();
  const bool is_right = pinned[1] == 6;
  cudaFreeHost(pinned);
  return is_right;
}

void upload_then_other_stream() {
  const int seven = 7;
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMemcpy(values, &seven, sizeof seven, cudaMemcpyHostToDevice);  // upload: stream-race
  copy_first<<<1, 1, 0, stream>>>(values, values + 1);               // upload: stream-race
  cudaStreamSynchronize(stream);
}

void read_too_early() {
  int* managed;
  cudaMallocManaged(&managed, sizeof(int));
  store<<<1, 1>>>(managed, 3);    // no_wait: host-race
  std::printf("%d\n", *managed);  // no_wait: host-race
}

void use_freed() {
  int* brief;
  cudaMallocAsync(&brief, 128, nullptr);
  cudaFreeAsync(brief, nullptr);
  store<<<1, 32>>>(brief, 1);
}

void read_new_memory() {
  int* fresh;
  cudaMalloc(&fresh, sizeof(int));  // uninitialised: unwritten-read
  copy_first<<<1, 1>>>(fresh, values);
  cudaFree(fresh);
}

int main(int, char** words) {
  cudaMalloc(&values, count * sizeof(int));
  cudaMemset(values, 0, count * sizeof(int));
  const std::string name = words[1];
  bool is_right = false;
  if (name == "in_a_header") load_in_library<<<1, 32>>>(values);
  if (name == "misaligned") load_vector<<<1, 1>>>(values);
  if (name == "shared_overrun") overrun_tile<<<1, 33>>>(values);
  if (name == "uninitialised") read_new_memory();
  if (name == "use_after_free") use_freed();
  if (name == "divergence") two_barriers<<<1, 64>>>(values);
  if (name == "wrong_mask") shuffle<<<1, 32>>>(values);
  if (name == "endless") spin<<<1, 1>>>(values);
  if (name == "no_fence") hand_over<false><<<2, 1>>>(values);
  if (name == "fence") hand_over<true><<<2, 1>>>(values), is_right = fetch(2) == 42;
  if (name == "narrow_scope") count_in_block<<<2, 1>>>(values);
  if (name == "kernel_heap") overrun_heap<<<1, 1>>>(values);
  if (name == "streams" || name == "event") is_right = two_streams(name == "event");
  if (name == "no_peer_access" || name == "peers") is_right = two_devices(name == "peers");
  if (name == "threads") is_right = host_threads();
  if (name == "callback") is_right = callback();
  if (name == "upload") upload_then_other_stream();
  if (name == "no_wait") read_too_early();
  if (name == "big_block") store<<<1, 2048>>>(values, 1);  // big_block: invalid-launch
  cudaDeviceSynchronize();
  cudaFree(values);
  std::puts(is_right ? "ok" : "not ok");
}
