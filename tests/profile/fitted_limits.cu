// Kernels that each lean on one of a GPU's limits. The estimate's constants are fitted to these.
#include "suite.cuh"

using std::to_string;
using suite::Array;
using suite::blocks_for;
using suite::run;
using suite::sized;

__device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <typename T>
__global__ void copy(const T* in, T* out, int count) {
  if (global_index() < count) out[global_index()] = in[global_index()];
}

__global__ void copy_in_strides(const float* in, float* out, int count) {
  for (int i = global_index(); i < count; i += gridDim.x * blockDim.x) out[i] = in[i];
}

__global__ void copy_in_chunks(const float* in, float* out, int each) {
  for (int i = 0; i < each; ++i) out[global_index() * each + i] = in[global_index() * each + i];
}

__global__ void read_apart(const float* in, float* out, int stride) {
  out[global_index()] = in[global_index() * stride];
}

__global__ void write_apart(float* out, int stride) { out[global_index() * stride] = 1; }

__global__ void gather(const float* in, float* out, int mask) {
  out[global_index()] = in[suite::scrambled(global_index()) & mask];
}

__global__ void reread(const float4* in, float* out, int mask) {
  float sum = 0;
  for (int i = 0; i < 32; ++i) sum += in[(global_index() + i * 40960) & mask].x;
  out[global_index()] = sum;
}

void memory() {
  const int count = sized(1 << 16, 1 << 25);
  const Array<float> in(count), out(count);
  for (const int part : {1, 4, 8, 16}) {
    const int n = count / part;
    run("copy 1/" + to_string(part), "floats",
        [&] { copy<<<n / 256, 256>>>(in.get(), out.get(), n); });
    run("copy 1/" + to_string(part), "float4",
        [&] { copy<<<n / 1024, 256>>>((float4*)in.get(), (float4*)out.get(), n / 4); });
  }
  for (const int threads : {32, 128, 1024}) {
    run("copy 1/1", "blocks of " + to_string(threads),
        [&] { copy<<<count / threads, threads>>>(in.get(), out.get(), count); });
  }
  run("copy 1/4", "bytes",
      [&] { copy<<<count / 256, 256>>>((char*)in.get(), (char*)out.get(), count); });
  for (const int blocks : {16, 132, 528, 2112}) {
    run("copy 1/1", to_string(blocks) + " blocks",
        [&] { copy_in_strides<<<blocks, 256>>>(in.get(), out.get(), count); });
  }
  for (const int each : {4, 16, 128}) {
    run("copy 1/1", "chunks of " + to_string(each),
        [&] { copy_in_chunks<<<count / each / 256, 256>>>(in.get(), out.get(), each); });
  }
  for (const int stride : {2, 8, 32}) {
    const int blocks = count / stride / 256;
    run("read apart", to_string(stride),
        [&] { read_apart<<<blocks, 256>>>(in.get(), out.get(), stride); });
    run("write apart", to_string(stride), [&] { write_apart<<<blocks, 256>>>(out.get(), stride); });
  }
  for (const int part : {1, 32, 4096}) {
    run("gather", "from 1/" + to_string(part),
        [&] { gather<<<count / 1024, 256>>>(in.get(), out.get(), count / part - 1); });
  }
  run("reread", "from L2",
      [&] { reread<<<count / 8192, 256>>>((float4*)in.get(), out.get(), count / 64 - 1); });
}

// Four chains that do not wait for each other.
template <typename T, typename Step>
__global__ void repeat(T* out, int times, Step step) {
  T values[4] = {T(threadIdx.x), T(blockIdx.x), T(times), T(global_index())};
  for (int i = 0; i < times; ++i) {
    for (T& value : values) value = step(value, times);
  }
  out[global_index()] = values[0] + values[1] + values[2] + values[3];
}

struct MultiplyAdd {
  template <typename T>
  __device__ T operator()(T x, int) const {
    return x * x + T(3);
  }
};
struct ShiftAndMix {
  __device__ unsigned operator()(unsigned x, int n) const { return (x >> 3 ^ x) | (x & n); }
};
struct Divide {
  template <typename T>
  __device__ T operator()(T x, int n) const {
    return T(1000003) / (x + T(n));
  }
};
struct FastSine {
  __device__ float operator()(float x, int) const { return __sinf(x); }
};
struct Exponential {
  __device__ float operator()(float x, int) const { return sqrtf(expf(-x) + 1); }
};
struct Shuffle {
  __device__ float operator()(float x, int) const { return __shfl_xor_sync(~0U, x, 1) + 1; }
};

template <typename T, typename Step>
void arithmetic(const std::string& name, Step step) {
  const Array<T> out(1 << 20);
  run(name, "a full GPU", [&] { repeat<<<sized(16, 4096), 256>>>(out.get(), 100, step); });
  run(name, "a warp an SM", [&] { repeat<<<132, 32>>>(out.get(), sized(50, 4000), step); });
}

// Each lane reads element `lane / together * stride`.
template <typename T>
__global__ void banks(float* out, int stride, int together) {
  __shared__ T values[1200];
  for (int i = threadIdx.x; i < 1200; i += blockDim.x) values[i] = T{};
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 64; ++i) {
    const T value = values[threadIdx.x % 32 / together * stride + (i * stride * together & 96)];
    for (unsigned part = 0; part < sizeof(T) / 4; ++part) sum += ((const float*)&value)[part];
  }
  out[global_index()] = sum;
}

template <typename T>
void shared(const std::string& name) {
  const Array<float> out(1 << 20);
  for (const int2 pattern : {int2{1, 1}, {2, 1}, {32, 1}, {1, 2}, {1, 8}, {1, 32}}) {
    run("banks of " + name, "stride " + to_string(pattern.x) + " by " + to_string(pattern.y),
        [&] { banks<T><<<sized(16, 4096), 256>>>(out.get(), pattern.x, pattern.y); });
  }
}

__global__ void count_in_global(int* bins, int mask) {
  atomicAdd(&bins[suite::scrambled(global_index()) & mask], 1);
}

template <typename T>
__global__ void add_to_one(T* total) {
  atomicAdd(total, T(threadIdx.x));
}

__global__ void add_once_a_warp(float* total) {
  if (threadIdx.x % 32 == 0) atomicAdd(total, 1.0F);
}

__global__ void add_side_by_side(float* totals, int mask) {
  atomicAdd(&totals[global_index() & mask], 1.0F);
}

template <typename T>
__global__ void count_in_shared(T* out, int mask, T amount) {
  __shared__ T bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = 0; i < 16; ++i) {
    atomicAdd(&bins[suite::scrambled(global_index() * 16 + i) & mask], amount);
  }
  __syncthreads();
  out[global_index()] = bins[threadIdx.x];
}

void atomics() {
  const int blocks = sized(32, 8192);
  const Array<int> bins(1 << 21);
  float* const floats = reinterpret_cast<float*>(bins.get());
  for (const int count : {1, 8, 32, 256, 4096, 1 << 20}) {
    run("global atomics", to_string(count) + " bins",
        [&] { count_in_global<<<blocks, 256>>>(bins.get(), count - 1); });
  }
  run("one total", "int", [&] { add_to_one<<<blocks, 256>>>(bins.get()); });
  run("one total", "float", [&] { add_to_one<<<blocks, 256>>>(floats); });
  run("one total", "float, once a warp", [&] { add_once_a_warp<<<blocks, 256>>>(floats); });
  for (const int count : {32, 256, 1 << 20}) {
    run("atomics side by side", to_string(count),
        [&] { add_side_by_side<<<blocks * 4, 256>>>(floats, count - 1); });
  }
  for (const int count : {1, 8, 256}) {
    run("shared atomics", to_string(count) + " ints",
        [&] { count_in_shared<<<blocks, 256>>>(bins.get(), count - 1, 2); });
    run("shared atomics", to_string(count) + " floats",
        [&] { count_in_shared<<<blocks / 8, 256>>>(floats, count - 1, 2.0F); });
  }
}

__global__ void chase(const int* links, int* out, int steps, int mask) {
  int at = global_index() * 64 & mask;
  for (int i = 0; i < steps; ++i) at = (links[at] + at + 40992) & mask;
  out[global_index()] = at;
}

__global__ void wait_at_barriers(float* out, int times) {
  __shared__ float values[1024];
  float value = threadIdx.x;
  for (int i = 0; i < times; ++i) {
    values[threadIdx.x] = value;
    __syncthreads();
    value += values[blockDim.x - 1 - threadIdx.x];
    __syncthreads();
  }
  out[global_index()] = value;
}

__global__ void index_own_array(float* out, int lanes_differ) {
  float own[32];
  for (int i = 0; i < 32; ++i) own[i] = i;
  for (int i = 0; i < 64; ++i) own[(i * 7 + blockIdx.x + lanes_differ * threadIdx.x) % 32] += i;
  out[global_index()] = own[blockIdx.x % 32];
}

__global__ void __launch_bounds__(1024, 2) spill(const float* in, float* out, int times) {
  float own[48];
#pragma unroll
  for (int i = 0; i < 48; ++i) own[i] = in[threadIdx.x + i * 32];
#pragma unroll 1
  for (int pass = 0; pass < times; ++pass) {
#pragma unroll
    for (int i = 0; i < 48; ++i) own[i] = own[i] * own[(i + 1) % 48] + own[(i + 7) % 48];
  }
  out[global_index()] = own[0];
}

void waiting() {
  const int count = sized(1 << 16, 1 << 25);
  const Array<int> links(count), ends(1 << 20);
  const Array<float> in(1 << 12), out(1 << 20);
  for (const int part : {1, 32, 8192}) {
    run("chase", "in 1/" + to_string(part),
        [&] { chase<<<132, 32>>>(links.get(), ends.get(), sized(20, 1000), count / part - 1); });
  }
  for (const int threads : {64, 1024}) {
    run("barriers", "blocks of " + to_string(threads),
        [&] { wait_at_barriers<<<sized(4, 1024), threads>>>(out.get(), 50); });
  }
  run("barriers", "one block", [&] { wait_at_barriers<<<1, 256>>>(out.get(), 500); });
  for (const int differ : {0, 1}) {
    run("local array", differ ? "an index a lane" : "one index",
        [&] { index_own_array<<<sized(16, 4096), 256>>>(out.get(), differ); });
  }
  run("spills", "32 registers", [&] { spill<<<sized(4, 1024), 1024>>>(in.get(), out.get(), 10); });
}

int main(int count, char** arguments) {
  suite::start(count, arguments);
  memory();
  arithmetic<float>("float multiply-add", MultiplyAdd{});
  arithmetic<double>("double multiply-add", MultiplyAdd{});
  arithmetic<unsigned>("integer multiply-add", MultiplyAdd{});
  arithmetic<unsigned>("logic", ShiftAndMix{});
  arithmetic<unsigned>("integer division", Divide{});
  arithmetic<float>("float division", Divide{});
  arithmetic<double>("double division", Divide{});
  arithmetic<float>("fast sine", FastSine{});
  arithmetic<float>("exp and sqrt", Exponential{});
  arithmetic<float>("shuffles", Shuffle{});
  shared<float>("float");
  shared<float2>("float2");
  shared<float4>("float4");
  atomics();
  waiting();
}
