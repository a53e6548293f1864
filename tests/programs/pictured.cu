// One small kernel for each picture. With the argument `race` or `overrun` it makes that mistake.
#include <cstring>

constexpr int side = 96;

__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[32][32];
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int row = threadIdx.y; row < 32; row += 8) {
    tile[row][threadIdx.x] = in[(top + row) * side + left + threadIdx.x];
  }
  __syncthreads();
  for (int row = threadIdx.y; row < 32; row += 8) {
    out[(left + row) * side + top + threadIdx.x] = tile[threadIdx.x][row];
  }
}

__global__ void every_third(const float* in, float* out) {
  out[threadIdx.x] = in[3 * threadIdx.x];  // </script><b id="injected">
}

__global__ void blur(const float* in, float* out) {
  __shared__ float tile[10][18];
  const int left = blockIdx.x * 16, top = blockIdx.y * 8;
  for (int i = threadIdx.y * 16 + threadIdx.x; i < 180; i += 128) {
    const int x = left + i % 18 - 1, y = top + i / 18 - 1;
    tile[i / 18][i % 18] = x >= 0 && x < side && y >= 0 && y < side ? in[y * side + x] : 0;
  }
  __syncthreads();
  const int x = threadIdx.x + 1, y = threadIdx.y + 1;
  const float sum = tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1];
  out[(top + y - 1) * side + left + x - 1] = sum / 4;
}

__global__ void reverse(float* values, bool waits, int shift) {
  __shared__ float tile[64];
  tile[threadIdx.x] = values[threadIdx.x] + 1;
  if (waits) __syncthreads();
  values[threadIdx.x] = tile[63 - threadIdx.x + shift];
}

int main(int count, char** words) {
  const char* mistake = count > 1 ? words[1] : "";
  constexpr int bytes = side * side * sizeof(float);
  float *host = nullptr, *in = nullptr, *out = nullptr;
  cudaMallocHost(&host, bytes);
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  std::memset(host, 0, bytes);
  cudaMemcpy(in, host, bytes, cudaMemcpyHostToDevice);
  transpose<<<dim3(3, 3), dim3(32, 8)>>>(in, out);
  every_third<<<1, 64>>>(in, out);
  blur<<<dim3(6, 12), dim3(16, 8)>>>(in, out);
  reverse<<<1, 64>>>(out, std::strcmp(mistake, "race") != 0, std::strcmp(mistake, "overrun") == 0);
  cudaMemcpy(host, out, bytes, cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);
  cudaFreeHost(host);
}
