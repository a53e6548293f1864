// The kernels of every CUDA course. The estimate's constants are fitted to these too.
#include "suite.cuh"

using suite::Array;
using suite::blocks_for;
using suite::run;
using suite::sized;

__global__ void saxpy(float a, const float* x, float* y, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] = a * x[i] + y[i];
}

__global__ void transpose_directly(const float* in, float* out, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * side + y] = in[y * side + x];
}

template <int padding>
__global__ void transpose_in_tiles(const float* in, float* out, int side) {
  __shared__ float tile[32][32 + padding];
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int row = threadIdx.y; row < 32; row += 8) {
    tile[row][threadIdx.x] = in[(top + row) * side + left + threadIdx.x];
  }
  __syncthreads();
  for (int row = threadIdx.y; row < 32; row += 8) {
    out[(left + row) * side + top + threadIdx.x] = tile[threadIdx.x][row];
  }
}

enum class Pairs { by_remainder, interleaved, sequential };

template <Pairs pairs>
__global__ void sum_in_shared(const float* in, float* sums) {
  __shared__ float parts[256];
  const unsigned thread = threadIdx.x;
  parts[thread] = in[blockIdx.x * blockDim.x + thread];
  __syncthreads();
  if (pairs == Pairs::sequential) {
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
      if (thread < gap) parts[thread] += parts[thread + gap];
      __syncthreads();
    }
  } else {
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
      const unsigned i = pairs == Pairs::interleaved ? 2 * gap * thread : thread;
      if (pairs == Pairs::interleaved ? i < blockDim.x : i % (2 * gap) == 0) {
        parts[i] += parts[i + gap];
      }
      __syncthreads();
    }
  }
  if (thread == 0) sums[blockIdx.x] = parts[0];
}

__global__ void sum_unrolled(const float* in, float* sums) {
  __shared__ float parts[256];
  parts[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  for (int gap = 128; gap > 0; gap /= 2) {
    if (threadIdx.x < gap) parts[threadIdx.x] += parts[threadIdx.x + gap];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = parts[0];
}

__global__ void sum_by_shuffles(const float* in, float* total, int count) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    sum += in[i];
  }
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0U, sum, gap);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void histogram_in_global(const unsigned char* in, unsigned* bins) {
  atomicAdd(&bins[in[blockIdx.x * blockDim.x + threadIdx.x]], 1);
}

__global__ void histogram_in_shared(const unsigned char* in, unsigned* bins, int count) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    atomicAdd(&own[in[i]], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

template <bool coalesced>
__global__ void multiply_directly(const float* a, const float* b, float* c, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int row = coalesced ? y : x, column = coalesced ? x : y;
  float sum = 0;
  for (int k = 0; k < side; ++k) sum += a[row * side + k] * b[k * side + column];
  c[row * side + column] = sum;
}

template <int tile>
__global__ void multiply_in_tiles(const float* a, const float* b, float* c, int side) {
  __shared__ float of_a[tile][tile], of_b[tile][tile];
  const int row = blockIdx.y * tile + threadIdx.y, column = blockIdx.x * tile + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < side; start += tile) {
    of_a[threadIdx.y][threadIdx.x] = a[row * side + start + threadIdx.x];
    of_b[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * side + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += of_a[threadIdx.y][k] * of_b[k][threadIdx.x];
    __syncthreads();
  }
  c[row * side + column] = sum;
}

// Each thread of 16 x 16 keeps 4 x 4 results.
__global__ void multiply_in_registers(const float* a, const float* b, float* c, int side) {
  __shared__ float of_a[64][16], of_b[16][64];
  const int top = blockIdx.y * 64, left = blockIdx.x * 64, x = threadIdx.x, y = threadIdx.y;
  float sums[4][4] = {};
  for (int start = 0; start < side; start += 16) {
    for (int i = 0; i < 64; i += 16) {
      of_a[y + i][x] = a[(top + y + i) * side + start + x];
      of_b[y][x + i] = b[(start + y) * side + left + x + i];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k) {
      for (int i = 0; i < 16; ++i)
        sums[i / 4][i % 4] += of_a[y * 4 + i / 4][k] * of_b[k][x * 4 + i % 4];
    }
    __syncthreads();
  }
  for (int i = 0; i < 16; ++i)
    c[(top + y * 4 + i / 4) * side + left + x * 4 + i % 4] = sums[i / 4][i % 4];
}

__global__ void smooth_directly(const float* in, float* out, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= side - 1 || y >= side - 1) return;
  const int i = y * side + x;
  out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

__global__ void smooth_in_tiles(const float* in, float* out, int side) {
  __shared__ float tile[18][18];
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  const int column = threadIdx.x + 1, row = threadIdx.y + 1, i = y * side + x;
  if (x < side && y < side) {
    tile[row][column] = in[i];
    if (column == 1 && x > 0) tile[row][0] = in[i - 1];
    if (column == 16 && x < side - 1) tile[row][17] = in[i + 1];
    if (row == 1 && y > 0) tile[0][column] = in[i - side];
    if (row == 16 && y < side - 1) tile[17][column] = in[i + side];
  }
  __syncthreads();
  if (x == 0 || y == 0 || x >= side - 1 || y >= side - 1) return;
  out[i] = 0.2F * (tile[row][column] + tile[row][column - 1] + tile[row][column + 1] +
                   tile[row - 1][column] + tile[row + 1][column]);
}

__global__ void collatz(int* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  int steps = 0;
  for (unsigned n = i % 60000 + 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  out[i] = steps;
}

__global__ void sum_triangle(const float* in, float* out) {
  const int lane = threadIdx.x % 32;
  float sum = 0;
  for (int row = 0; row < 32; ++row) {
    if (row >= lane) sum += in[(blockIdx.x * 32 + row) * 32 + lane];
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void take_own_path(float* out, int together) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = i;
  if (i / together % 2 == 0) {
    for (int step = 0; step < 64; ++step) x = x * x + 0.25F;
  } else {
    for (int step = 0; step < 64; ++step) x = x * 0.5F - step;
  }
  out[i] = x;
}

void arrays() {
  const int count = sized(1 << 16, 1 << 24), blocks = count / 256;
  const Array<float> in(count), out(count);
  const Array<unsigned char> bytes(count, suite::scrambled);
  const Array<unsigned> bins(256);
  run("saxpy", "plain", [&] { saxpy<<<blocks, 256>>>(2, in.get(), out.get(), count - 5); });
  run("sum", "pairs by remainder",
      [&] { sum_in_shared<Pairs::by_remainder><<<blocks, 256>>>(in.get(), out.get()); });
  run("sum", "interleaved pairs",
      [&] { sum_in_shared<Pairs::interleaved><<<blocks, 256>>>(in.get(), out.get()); });
  run("sum", "sequential pairs",
      [&] { sum_in_shared<Pairs::sequential><<<blocks, 256>>>(in.get(), out.get()); });
  run("sum", "unrolled", [&] { sum_unrolled<<<blocks, 256>>>(in.get(), out.get()); });
  run("sum", "shuffles",
      [&] { sum_by_shuffles<<<blocks / 64, 256>>>(in.get(), out.get(), count); });
  run("histogram", "global",
      [&] { histogram_in_global<<<blocks, 256>>>(bytes.get(), bins.get()); });
  run("histogram", "shared",
      [&] { histogram_in_shared<<<blocks / 64, 256>>>(bytes.get(), bins.get(), count); });
  run("collatz", "plain", [&] { collatz<<<blocks / 8, 256>>>((int*)out.get()); });
  run("triangle", "plain", [&] { sum_triangle<<<blocks / 4, 128>>>(in.get(), out.get()); });
  run("two paths", "by lane", [&] { take_own_path<<<blocks, 256>>>(out.get(), 1); });
  run("two paths", "by warp", [&] { take_own_path<<<blocks, 256>>>(out.get(), 32); });
}

void matrices() {
  const int side = sized(256, 4096), n = sized(128, 1024);
  const Array<float> first(side * side), second(side * side), result(side * side);
  const float *const a = first.get(), *const b = second.get();
  float* const c = result.get();
  const dim3 tiles(side / 32, side / 32), wide(32, 8), square(16, 16);
  run("transpose", "direct",
      [&] { transpose_directly<<<dim3(side / 32, side / 8), wide>>>(a, c, side); });
  run("transpose", "tiles", [&] { transpose_in_tiles<0><<<tiles, wide>>>(a, c, side); });
  run("transpose", "padded tiles", [&] { transpose_in_tiles<1><<<tiles, wide>>>(a, c, side); });
  const dim3 squares(side / 16, side / 16), by_16(n / 16, n / 16), by_32(n / 32, n / 32);
  run("smooth", "direct", [&] { smooth_directly<<<squares, square>>>(a, c, side - 3); });
  run("smooth", "tiles", [&] { smooth_in_tiles<<<squares, square>>>(a, c, side - 3); });
  run("multiply", "uncoalesced",
      [&] { multiply_directly<false><<<by_32, dim3(32, 32)>>>(a, b, c, n); });
  run("multiply", "direct", [&] { multiply_directly<true><<<by_16, square>>>(a, b, c, n); });
  run("multiply", "tiles of 16", [&] { multiply_in_tiles<16><<<by_16, square>>>(a, b, c, n); });
  run("multiply", "tiles of 32",
      [&] { multiply_in_tiles<32><<<by_32, dim3(32, 32)>>>(a, b, c, n); });
  run("multiply", "registers",
      [&] { multiply_in_registers<<<dim3(n / 64, n / 64), square>>>(a, b, c, n); });
}

int main(int count, char** arguments) {
  suite::start(count, arguments);
  arrays();
  matrices();
}
