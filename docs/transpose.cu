// Three ways to transpose a matrix, for docs/profile.md.
constexpr int side = 2048;

__global__ void direct(const float* in, float* out) {
  const int x = blockIdx.x * 32 + threadIdx.x;
  const int y = blockIdx.y * 8 + threadIdx.y;
  const float value = in[y * side + x];
  out[x * side + y] = value;
}

template <int row_length>
__global__ void tiled(const float* in, float* out) {
  __shared__ float tile[32][row_length];
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  const int x = threadIdx.x, y = threadIdx.y;
  for (int i = 0; i < 32; i += 8) tile[y + i][x] = in[(top + y + i) * side + left + x];
  __syncthreads();
  for (int i = 0; i < 32; i += 8) out[(left + y + i) * side + top + x] = tile[x][y + i];
}

int main() {
  constexpr auto bytes = sizeof(float) * side * side;
  float *in = nullptr, *out = nullptr;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemset(in, 0, bytes);
  const dim3 block(32, 8);
  direct<<<dim3(side / 32, side / 8), block>>>(in, out);
  tiled<32><<<dim3(side / 32, side / 32), block>>>(in, out);
  tiled<33><<<dim3(side / 32, side / 32), block>>>(in, out);
  cudaFree(in);
  cudaFree(out);
}
