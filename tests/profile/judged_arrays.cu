// These kernels played no part in fitting the estimate.
#include "suite.cuh"

using suite::Array, suite::random_float, suite::scrambled, suite::sized;

constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr int threads = 256;

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <int lanes = 32, typename T>
__device__ T sum_over_lanes(T value) {
  for (int step = lanes / 2; step > 0; step /= 2) value += __shfl_xor_sync(all_lanes, value, step);
  return value;
}

__global__ void dot_atomic_per_thread(const float* a, const float* b, float* total, int n) {
  float sum = 0;
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
  atomicAdd(total, sum);
}

__global__ void dot_float4_shuffle(const float4* a, const float4* b, float* total, int quads) {
  float sum = 0;
  for (int i = thread_index(); i < quads; i += gridDim.x * blockDim.x) {
    const float4 p = a[i], q = b[i];
    sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
  }
  sum = sum_over_lanes(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

void dot_product() {
  const int n = sized(1 << 18, 1 << 24), blocks = sized(132, 132 * 8);
  Array<float> a(n, random_float), b(n, random_float), total(1);
  suite::run("dot product", "atomic per thread",
             [&] { dot_atomic_per_thread<<<blocks, threads>>>(a.get(), b.get(), total.get(), n); });
  suite::run("dot product", "one block per SM",
             [&] { dot_atomic_per_thread<<<132, 128>>>(a.get(), b.get(), total.get(), n); });
  suite::run("dot product", "float4 and shuffles", [&] {
    dot_float4_shuffle<<<blocks, threads>>>(reinterpret_cast<float4*>(a.get()),
                                            reinterpret_cast<float4*>(b.get()), total.get(), n / 4);
  });
}

constexpr int scan_length = 512;

__global__ void scan_hillis_steele(const int* in, int* out) {
  __shared__ int sums[scan_length];
  const int t = threadIdx.x;
  sums[t] = in[thread_index()];
  for (int step = 1; step < scan_length; step *= 2) {
    __syncthreads();
    const int before = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += before;
  }
  out[thread_index()] = sums[t];
}

template <int padding>
__global__ void scan_brent_kung(const int* in, int* out) {
  __shared__ int sums[scan_length + padding * scan_length / 32];
  const auto at = [](int i) { return i + padding * (i >> 5); };
  const int t = threadIdx.x, first = blockIdx.x * scan_length, half = scan_length / 2;
  sums[at(t)] = in[first + t];
  sums[at(t + half)] = in[first + t + half];
  for (int step = 1; step <= half; step *= 2) {
    __syncthreads();
    const int i = (t + 1) * 2 * step - 1;
    if (i < scan_length) sums[at(i)] += sums[at(i - step)];
  }
  for (int step = half / 2; step > 0; step /= 2) {
    __syncthreads();
    const int i = (t + 1) * 2 * step - 1;
    if (i + step < scan_length) sums[at(i + step)] += sums[at(i)];
  }
  __syncthreads();
  out[first + t] = sums[at(t)];
  out[first + t + half] = sums[at(t + half)];
}

__global__ void scan_shuffle(const int* in, int* out) {
  __shared__ int warp_totals[scan_length / 32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int sum = in[thread_index()];
  for (int step = 1; step < 32; step *= 2) {
    const int before = __shfl_up_sync(all_lanes, sum, step);
    if (lane >= step) sum += before;
  }
  if (lane == 31) warp_totals[warp] = sum;
  __syncthreads();
  out[thread_index()] = sum + sum_over_lanes(lane < warp ? warp_totals[lane] : 0);
}

void block_scan() {
  const int n = sized(1 << 15, 1 << 23), blocks = n / scan_length;
  Array<int> in(n, [](int i) { return scrambled(i) % 100; }), out(n);
  suite::run("block scan", "Hillis-Steele",
             [&] { scan_hillis_steele<<<blocks, scan_length>>>(in.get(), out.get()); });
  suite::run("block scan", "Brent-Kung",
             [&] { scan_brent_kung<0><<<blocks, scan_length / 2>>>(in.get(), out.get()); });
  suite::run("block scan", "Brent-Kung padded",
             [&] { scan_brent_kung<1><<<blocks, scan_length / 2>>>(in.get(), out.get()); });
  suite::run("block scan", "shuffles",
             [&] { scan_shuffle<<<blocks, scan_length>>>(in.get(), out.get()); });
}

// `kept` grows across launches, so slots wrap at n, a power of two.
__global__ void compact_global_counter(const float* in, float* out, unsigned* kept, int n) {
  const float value = in[thread_index()];
  if (value < 0.3F) out[atomicAdd(kept, 1) & (n - 1)] = value;
}

__global__ void compact_shared_counter(const float* in, float* out, unsigned* kept, int n) {
  __shared__ float staged[threads];
  __shared__ unsigned block_kept, first;
  if (threadIdx.x == 0) block_kept = 0;
  __syncthreads();
  const float value = in[thread_index()];
  if (value < 0.3F) staged[atomicAdd(&block_kept, 1)] = value;
  __syncthreads();
  if (threadIdx.x == 0) first = atomicAdd(kept, block_kept);
  __syncthreads();
  if (threadIdx.x < block_kept) out[(first + threadIdx.x) & (n - 1)] = staged[threadIdx.x];
}

void compaction() {
  const int n = sized(1 << 16, 1 << 23), blocks = n / threads;
  Array<float> in(n, random_float), out(n);
  Array<unsigned> kept(2);
  suite::run("compaction", "global counter", [&] {
    compact_global_counter<<<blocks, threads>>>(in.get(), out.get(), kept.get(), n);
  });
  suite::run("compaction", "shared counter", [&] {
    compact_shared_counter<<<blocks, threads>>>(in.get(), out.get(), kept.get() + 1, n);
  });
}

template <int lanes>
__global__ void sparse_product(const int* starts, const int* columns, const double* values,
                               const double* x, double* y) {
  const int row = thread_index() / lanes, lane = threadIdx.x % lanes;
  double sum = 0;
  for (int i = starts[row] + lane; i < starts[row + 1]; i += lanes)
    sum += values[i] * x[columns[i]];
  sum = sum_over_lanes<lanes>(sum);
  if (lane == 0) y[row] = sum;
}

void sparse_matrix_vector() {
  const int rows = sized(1 << 11, 1 << 18);
  std::vector<int> offsets(rows + 1);
  for (int row = 0; row < rows; ++row) offsets[row + 1] = offsets[row] + 4 + scrambled(row) % 57;
  Array<int> starts(rows + 1, [&](int row) { return offsets[row]; });
  Array<int> columns(offsets[rows], [&](int i) { return scrambled(i) % rows; });
  Array<double> values(offsets[rows], random_float), x(rows, random_float), y(rows);
  const auto run = [&](const char* version, auto kernel, int lanes) {
    suite::run("sparse matrix-vector", version, [&] {
      kernel<<<rows * lanes / threads, threads>>>(starts.get(), columns.get(), values.get(),
                                                  x.get(), y.get());
    });
  };
  run("thread per row", sparse_product<1>, 1);
  run("8 lanes per row", sparse_product<8>, 8);
  run("warp per row", sparse_product<32>, 32);
}

template <int lanes>
__global__ void softmax(const float* in, float* out, int width) {
  const int first = thread_index() / lanes * width, lane = threadIdx.x % lanes;
  float largest = in[first], sum = 0;
  for (int i = lane; i < width; i += lanes) largest = fmaxf(largest, in[first + i]);
  for (int step = lanes / 2; step > 0; step /= 2) {
    largest = fmaxf(largest, __shfl_xor_sync(all_lanes, largest, step));
  }
  for (int i = lane; i < width; i += lanes) sum += expf(in[first + i] - largest);
  sum = sum_over_lanes<lanes>(sum);
  for (int i = lane; i < width; i += lanes) out[first + i] = expf(in[first + i] - largest) / sum;
}

void row_softmax() {
  const int rows = sized(1 << 11, 1 << 15), width = sized(96, 512);
  Array<float> in(rows * width, random_float), out(rows * width);
  suite::run("row softmax", "thread per row",
             [&] { softmax<1><<<rows / 128, 128>>>(in.get(), out.get(), width); });
  suite::run("row softmax", "warp per row",
             [&] { softmax<32><<<rows * 32 / 128, 128>>>(in.get(), out.get(), width); });
}

constexpr int body_tile = 128;

template <bool fast>
__device__ void add_pull(float4 self, float4 other, float4& pull) {
  const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
  const float squared = dx * dx + dy * dy + dz * dz + 0.01F, cubed = squared * squared * squared;
  const float strength = fast ? other.w * rsqrtf(cubed) : other.w / sqrtf(cubed);
  pull.x += dx * strength;
  pull.y += dy * strength;
  pull.z += dz * strength;
}

// Only the first `sources` bodies pull, which keeps the small size cheap.
template <bool fast>
__global__ void forces_global(const float4* bodies, float4* pulls, int sources) {
  const float4 self = bodies[thread_index()];
  float4 pull{};
  for (int j = 0; j < sources; ++j) add_pull<fast>(self, bodies[j], pull);
  pulls[thread_index()] = pull;
}

__global__ void forces_tiled(const float4* bodies, float4* pulls, int sources) {
  __shared__ float4 tile[body_tile];
  const float4 self = bodies[thread_index()];
  float4 pull{};
  for (int first = 0; first < sources; first += body_tile) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < min(body_tile, sources - first); ++j) add_pull<true>(self, tile[j], pull);
    __syncthreads();
  }
  pulls[thread_index()] = pull;
}

void n_body() {
  const int n = sized(1 << 14, 1 << 15), sources = sized(24, 8192), blocks = n / body_tile;
  Array<float4> pulls(n), bodies(n, [](int i) {
    return float4{random_float(3 * i), random_float(3 * i + 1), random_float(3 * i + 2), 1};
  });
  suite::run("n-body", "divide and sqrt", [&] {
    forces_global<false><<<blocks, body_tile>>>(bodies.get(), pulls.get(), sources);
  });
  suite::run("n-body", "rsqrt", [&] {
    forces_global<true><<<blocks, body_tile>>>(bodies.get(), pulls.get(), sources);
  });
  suite::run("n-body", "shared tile",
             [&] { forces_tiled<<<blocks, body_tile>>>(bodies.get(), pulls.get(), sources); });
}

__device__ void sort_in_place(float* keys) {
  const int t = threadIdx.x;
  for (int length = 2; length <= threads; length *= 2) {
    for (int step = length / 2; step > 0; step /= 2) {
      __syncthreads();
      if ((t & step) != 0) continue;
      const float low = keys[t], high = keys[t + step];
      if ((low > high) == ((t & length) == 0)) {
        keys[t] = high;
        keys[t + step] = low;
      }
    }
  }
  __syncthreads();
}

__global__ void bitonic_global(const float* in, float* out) {
  out[thread_index()] = in[thread_index()];
  sort_in_place(out + blockIdx.x * threads);
}

__global__ void bitonic_shared(const float* in, float* out) {
  __shared__ float keys[threads];
  keys[threadIdx.x] = in[thread_index()];
  sort_in_place(keys);
  out[thread_index()] = keys[threadIdx.x];
}

__global__ void bitonic_shuffle(const float* in, float* out) {
  __shared__ float keys[threads];
  const int t = threadIdx.x;
  float key = in[thread_index()];
  for (int length = 2; length <= threads; length *= 2) {
    for (int step = length / 2; step > 0; step /= 2) {
      float other;
      if (step < 32) {
        other = __shfl_xor_sync(all_lanes, key, step);
      } else {
        keys[t] = key;
        __syncthreads();
        other = keys[t ^ step];
        __syncthreads();
      }
      key = ((t & step) == 0) == ((t & length) == 0) ? fminf(key, other) : fmaxf(key, other);
    }
  }
  out[thread_index()] = key;
}

void bitonic_sort() {
  const int n = sized(1 << 14, 1 << 22), blocks = n / threads;
  Array<float> in(n, random_float), out(n);
  suite::run("bitonic sort", "global",
             [&] { bitonic_global<<<blocks, threads>>>(in.get(), out.get()); });
  suite::run("bitonic sort", "shared",
             [&] { bitonic_shared<<<blocks, threads>>>(in.get(), out.get()); });
  suite::run("bitonic sort", "shuffles",
             [&] { bitonic_shuffle<<<blocks, threads>>>(in.get(), out.get()); });
}

int main(int count, char** arguments) {
  suite::start(count, arguments);
  dot_product();
  block_scan();
  compaction();
  sparse_matrix_vector();
  row_softmax();
  n_body();
  bitonic_sort();
}
