// These kernels played no part in fitting the estimate.
#include "suite.cuh"

using suite::Array, suite::random_float, suite::scrambled, suite::sized;
using Byte = unsigned char;

constexpr int tile = 16;

__device__ int thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int thread_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ bool inside(int x, int y, int side) { return x >= 0 && x < side && y >= 0 && y < side; }

constexpr int radius = 2, taps = 2 * radius + 1;
__constant__ float constant_filter[taps * taps];

__global__ void convolve_global(const float* in, const float* filter, float* out, int side,
                                int reach) {
  const int x = thread_x(), y = thread_y();
  float sum = 0;
  for (int dy = -reach; dy <= reach; ++dy) {
    for (int dx = -reach; dx <= reach; ++dx) {
      if (!inside(x + dx, y + dy, side)) continue;
      sum += in[(y + dy) * side + x + dx] * filter[(dy + reach) * (2 * reach + 1) + dx + reach];
    }
  }
  out[y * side + x] = sum;
}

__global__ void convolve_constant(const float* in, float* out, int side) {
  const int x = thread_x(), y = thread_y();
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      if (!inside(x + dx, y + dy, side)) continue;
      sum += in[(y + dy) * side + x + dx] * constant_filter[(dy + radius) * taps + dx + radius];
    }
  }
  out[y * side + x] = sum;
}

__global__ void convolve_tiled(const float* in, float* out, int side) {
  constexpr int span = tile + 2 * radius;
  __shared__ float patch[span][span];
  for (int i = threadIdx.y * tile + threadIdx.x; i < span * span; i += tile * tile) {
    const int x = blockIdx.x * tile + i % span - radius, y = blockIdx.y * tile + i / span - radius;
    patch[i / span][i % span] = inside(x, y, side) ? in[y * side + x] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int dy = 0; dy < taps; ++dy) {
    for (int dx = 0; dx < taps; ++dx) {
      sum += patch[threadIdx.y + dy][threadIdx.x + dx] * constant_filter[dy * taps + dx];
    }
  }
  out[thread_y() * side + thread_x()] = sum;
}

void convolution() {
  const int side = sized(128, 4096);
  const dim3 grid(side / tile, side / tile), block(tile, tile);
  Array<float> in(side * side, random_float), filter(taps * taps, random_float), out(side * side);
  float weights[taps * taps];
  for (int i = 0; i < taps * taps; ++i) weights[i] = random_float(i);
  CUDA_CHECK(cudaMemcpyToSymbol(constant_filter, weights, sizeof(weights)));
  suite::run("convolution", "global filter", [&] {
    convolve_global<<<grid, block>>>(in.get(), filter.get(), out.get(), side, radius);
  });
  suite::run("convolution", "constant filter",
             [&] { convolve_constant<<<grid, block>>>(in.get(), out.get(), side); });
  suite::run("convolution", "shared tile",
             [&] { convolve_tiled<<<grid, block>>>(in.get(), out.get(), side); });
}

template <bool lanes_along_z>
__global__ void stencil_per_point(const double* in, double* out, int side, int depth) {
  const int other = blockIdx.z * blockDim.z + threadIdx.z, y = thread_y(), plane = side * side;
  const int x = lanes_along_z ? other : thread_x(), z = lanes_along_z ? thread_x() : other;
  if (!inside(x - 1, y - 1, side - 2) || z < 1 || z >= depth - 1) return;
  const int i = z * plane + y * side + x;
  out[i] = 0.4 * in[i] + 0.1 * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] +
                                in[i - plane] + in[i + plane]);
}

__global__ void stencil_marching(const double* in, double* out, int side, int depth) {
  const int x = thread_x(), y = thread_y(), plane = side * side;
  if (!inside(x - 1, y - 1, side - 2)) return;
  double below = in[y * side + x], here = in[plane + y * side + x];
  for (int z = 1; z < depth - 1; ++z) {
    const int i = z * plane + y * side + x;
    const double above = in[i + plane];
    out[i] =
        0.4 * here + 0.1 * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + below + above);
    below = here;
    here = above;
  }
}

void stencil() {
  const int side = sized(96, 384), depth = sized(8, 64);
  Array<double> in(side * side * depth, random_float), out(side * side * depth);
  suite::run("3D stencil", "lanes along z", [&] {
    const dim3 grid(depth / 8, side / 8, side / 4), block(8, 8, 4);
    stencil_per_point<true><<<grid, block>>>(in.get(), out.get(), side, depth);
  });
  suite::run("3D stencil", "lanes along x", [&] {
    const dim3 grid(side / 32, side / 4, depth / 2), block(32, 4, 2);
    stencil_per_point<false><<<grid, block>>>(in.get(), out.get(), side, depth);
  });
  suite::run("3D stencil", "marching in z", [&] {
    const dim3 grid(side / 32, side / 4), block(32, 4);
    stencil_marching<<<grid, block>>>(in.get(), out.get(), side, depth);
  });
}

template <typename Real>
__global__ void escape_steps(int* out, int side, int limit) {
  const Real pixel = Real(3) / side;
  const Real c_real = thread_x() * pixel - 2, c_imaginary = thread_y() * pixel - Real(1.5);
  Real real = 0, imaginary = 0;
  int steps = 0;
  for (; steps < limit && real * real + imaginary * imaginary <= 4; ++steps) {
    const Real next_real = real * real - imaginary * imaginary + c_real;
    imaginary = 2 * real * imaginary + c_imaginary;
    real = next_real;
  }
  out[thread_y() * side + thread_x()] = steps;
}

void mandelbrot() {
  const int side = sized(128, 2048), limit = sized(128, 512);
  const dim3 grid(side / tile, side / tile), block(tile, tile);
  Array<int> out(side * side);
  suite::run("Mandelbrot", "doubles",
             [&] { escape_steps<double><<<grid, block>>>(out.get(), side, limit); });
  suite::run("Mandelbrot", "floats in 4x4 blocks", [&] {
    escape_steps<float><<<dim3(side / 4, side / 4), dim3(4, 4)>>>(out.get(), side, limit);
  });
  suite::run("Mandelbrot", "floats in 16x16 blocks",
             [&] { escape_steps<float><<<grid, block>>>(out.get(), side, limit); });
}

__device__ Byte grey_of(Byte red, Byte green, Byte blue) {
  return (77 * red + 150 * green + 29 * blue) >> 8;
}

template <bool lanes_down_columns>
__global__ void grey_per_pixel(const Byte* rgb, Byte* grey, int side) {
  const int i =
      lanes_down_columns ? thread_x() * side + thread_y() : thread_y() * side + thread_x();
  grey[i] = grey_of(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]);
}

__global__ void grey_four_pixels(const uchar4* rgb, uchar4* grey) {
  const int i = thread_x();
  const uchar4 a = rgb[3 * i], b = rgb[3 * i + 1], c = rgb[3 * i + 2];
  grey[i] = {grey_of(a.x, a.y, a.z), grey_of(a.w, b.x, b.y), grey_of(b.z, b.w, c.x),
             grey_of(c.y, c.z, c.w)};
}

void rgb_to_grey() {
  const int side = sized(256, 5120);
  const dim3 grid(side / 32, side / 8), block(32, 8);
  Array<Byte> rgb(3 * side * side, scrambled), grey(side * side);
  suite::run("RGB to grey", "lanes down columns",
             [&] { grey_per_pixel<true><<<grid, block>>>(rgb.get(), grey.get(), side); });
  suite::run("RGB to grey", "lanes along rows",
             [&] { grey_per_pixel<false><<<grid, block>>>(rgb.get(), grey.get(), side); });
  suite::run("RGB to grey", "four pixels per thread", [&] {
    grey_four_pixels<<<side * side / 4 / 256, 256>>>(reinterpret_cast<uchar4*>(rgb.get()),
                                                     reinterpret_cast<uchar4*>(grey.get()));
  });
}

template <bool by_columns>
__global__ void product_thread_per_row(const float* matrix, const float* x, float* y, int rows,
                                       int width) {
  const int row = thread_x();
  float sum = 0;
  for (int i = 0; i < width; ++i)
    sum += matrix[by_columns ? i * rows + row : row * width + i] * x[i];
  y[row] = sum;
}

__global__ void product_warp_per_row(const float* matrix, const float* x, float* y, int width) {
  const int row = thread_x() / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int i = lane; i < width; i += 32) sum += matrix[row * width + i] * x[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xFFFFFFFF, sum, step);
  if (lane == 0) y[row] = sum;
}

void matrix_vector() {
  const int rows = sized(2048, 8192), width = sized(256, 2560);
  Array<float> by_rows(rows * width, random_float), x(width, random_float), y(rows);
  Array<float> by_columns(rows * width,
                          [&](int i) { return random_float(i % rows * width + i / rows); });
  suite::run("matrix-vector", "stored by rows", [&] {
    product_thread_per_row<false><<<rows / 64, 64>>>(by_rows.get(), x.get(), y.get(), rows, width);
  });
  suite::run("matrix-vector", "stored by columns", [&] {
    product_thread_per_row<true>
        <<<rows / 64, 64>>>(by_columns.get(), x.get(), y.get(), rows, width);
  });
  suite::run("matrix-vector", "warp per row", [&] {
    product_warp_per_row<<<rows / 8, 256>>>(by_rows.get(), x.get(), y.get(), width);
  });
}

__device__ void load_window(const Byte* in, int side, int* window) {
  for (int i = 0; i < 9; ++i) {
    const int x = min(max(thread_x() + i % 3 - 1, 0), side - 1);
    const int y = min(max(thread_y() + i / 3 - 1, 0), side - 1);
    window[i] = in[y * side + x];
  }
}

__global__ void median_insertion_sort(const Byte* in, Byte* out, int side) {
  int window[9];
  load_window(in, side, window);
  for (int i = 1; i < 9; ++i) {
    const int value = window[i];
    int j = i;
    for (; j > 0 && window[j - 1] > value; --j) window[j] = window[j - 1];
    window[j] = value;
  }
  out[thread_y() * side + thread_x()] = window[4];
}

__global__ void median_min_max(const Byte* in, Byte* out, int side) {
  int window[9];
  load_window(in, side, window);
#pragma unroll
  for (int i = 0; i < 5; ++i) {
#pragma unroll
    for (int j = i + 1; j < 9; ++j) {
      const int low = min(window[i], window[j]);
      window[j] = max(window[i], window[j]);
      window[i] = low;
    }
  }
  out[thread_y() * side + thread_x()] = window[4];
}

void median_filter() {
  const int side = sized(160, 3072);
  const dim3 grid(side / 32, side / 8), block(32, 8);
  Array<Byte> in(side * side, scrambled), out(side * side);
  suite::run("median filter", "insertion sort",
             [&] { median_insertion_sort<<<grid, block>>>(in.get(), out.get(), side); });
  suite::run("median filter", "min and max",
             [&] { median_min_max<<<grid, block>>>(in.get(), out.get(), side); });
}

constexpr int features = 32;

__global__ void distances_global(const float* points, float* out, int n) {
  float sum = 0;
  for (int k = 0; k < features; ++k) {
    const float gap = points[thread_y() * features + k] - points[thread_x() * features + k];
    sum += gap * gap;
  }
  out[thread_y() * n + thread_x()] = sqrtf(sum);
}

// Without padding, the same feature of every point falls in the same bank.
template <int padding>
__global__ void distances_tiled(const float* points, float* out, int n) {
  __shared__ float down[tile][features + padding], across[tile][features + padding];
  for (int k = threadIdx.x; k < features; k += tile) {
    down[threadIdx.y][k] = points[thread_y() * features + k];
    across[threadIdx.y][k] = points[(blockIdx.x * tile + threadIdx.y) * features + k];
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < features; ++k) {
    const float gap = down[threadIdx.y][k] - across[threadIdx.x][k];
    sum += gap * gap;
  }
  out[thread_y() * n + thread_x()] = sqrtf(sum);
}

void pairwise_distances() {
  const int n = sized(192, 3072);
  const dim3 grid(n / tile, n / tile), block(tile, tile);
  Array<float> points(n * features, random_float), out(n * n);
  suite::run("pairwise distances", "global",
             [&] { distances_global<<<grid, block>>>(points.get(), out.get(), n); });
  suite::run("pairwise distances", "shared tile",
             [&] { distances_tiled<0><<<grid, block>>>(points.get(), out.get(), n); });
  suite::run("pairwise distances", "padded tile",
             [&] { distances_tiled<1><<<grid, block>>>(points.get(), out.get(), n); });
}

int main(int count, char** arguments) {
  suite::start(count, arguments);
  convolution();
  stencil();
  mandelbrot();
  rgb_to_grey();
  matrix_vector();
  median_filter();
  pairwise_distances();
}
