// Kernels that do little but load and store. Prints how many accesses it made, and to how many
// bytes. Usage: accesses floats|bytes|tiles
#include <cstdio>
#include <string>

constexpr int side = 2048;
constexpr int tile = 16;

template <typename T>
__global__ void five_point_stencil(const T* in, T* out) {
  const unsigned x = blockIdx.x * tile + threadIdx.x, y = blockIdx.y * tile + threadIdx.y;
  const auto at = [&](unsigned column, unsigned row) {
    return in[row % side * side + column % side];
  };
  out[y * side + x] = at(x, y) + at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1) + 1;
}

__global__ void multiply_tiles(const float* in, float* out) {
  __shared__ float values[tile][tile];
  const unsigned index = (blockIdx.y * tile + threadIdx.y) * side + blockIdx.x * tile + threadIdx.x;
  values[threadIdx.y][threadIdx.x] = in[index];
  __syncthreads();
  float sum = 1;
  for (int k = 0; k < tile; ++k) sum += values[threadIdx.y][k] * values[k][threadIdx.x];
  out[index] = sum;
}

template <typename T>
void run(void (*kernel)(const T*, T*), int launches, long accesses_per_thread) {
  constexpr std::size_t bytes = sizeof(T) * side * side;
  T* arrays[2];
  for (T*& array : arrays) cudaMalloc(&array, bytes);
  cudaMemset(arrays[0], 0, bytes);
  const dim3 grid(side / tile, side / tile), block(tile, tile);
  for (int i = 0; i < launches; ++i) kernel<<<grid, block>>>(arrays[i % 2], arrays[1 - i % 2]);
  cudaDeviceSynchronize();
  for (T* array : arrays) cudaFree(array);
  std::printf("%ld %zu\n", accesses_per_thread * launches * side * side, 2 * bytes);
}

int main(int count, char** words) {
  const std::string kind = words[count - 1];
  if (kind == "floats") run(five_point_stencil<float>, 8, 6);
  if (kind == "bytes") run(five_point_stencil<unsigned char>, 8, 6);
  if (kind == "tiles") run(multiply_tiles, 2, 2 * tile + 3);
}
