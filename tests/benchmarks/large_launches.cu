// One launch over 4096 x 4096 elements, to time `./course profile`. The argument picks the kernel.
#include <cstring>

constexpr int side = 4096;

__global__ void stencil(const float* in, float* out) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int row = max(y - 1, 0); row <= min(y + 1, side - 1); ++row) {
    for (int column = max(x - 1, 0); column <= min(x + 1, side - 1); ++column) {
      sum += in[row * side + column];
    }
  }
  out[y * side + x] = sum;
}

__global__ void multiply(const float* in, float* out) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < side; ++k) sum += in[y * side + k] * in[k * side + x];
  out[y * side + x] = sum;
}

int main(int count, char** words) {
  constexpr auto bytes = sizeof(float) * side * side;
  float *in = nullptr, *out = nullptr;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemset(in, 0, bytes);
  const dim3 grid(side / 16, side / 16), block(16, 16);
  if (count > 1 && std::strcmp(words[1], "multiply") == 0) {
    multiply<<<grid, block>>>(in, out);
  } else {
    stencil<<<grid, block>>>(in, out);
  }
  cudaFree(in);
  cudaFree(out);
}
