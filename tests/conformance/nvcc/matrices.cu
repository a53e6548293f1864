// wmma, on numbers so small that every order of summing gives the same result.
#include <mma.h>

#include <cstdio>

using namespace nvcuda;

template <typename In, typename Out, int m, int n>
__global__ void multiply(const In* a, const In* b, Out* c) {
  wmma::fragment<wmma::matrix_a, m, n, 16, In, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, m, n, 16, In, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, m, n, 16, Out> sum;
  wmma::load_matrix_sync(left, a, 32);
  wmma::load_matrix_sync(right, b, 32);
  wmma::load_matrix_sync(sum, c, 32, wmma::mem_row_major);
  wmma::mma_sync(sum, left, right, sum);
  for (int i = 0; i < sum.num_elements; ++i) sum.x[i] += sum.x[i];
  __syncwarp();
  wmma::store_matrix_sync(c, sum, 32, wmma::mem_col_major);
}

template <typename In, typename Out, int m, int n>
void show(const char* name) {
  constexpr int size = 32 * 32;
  In *a, *b;
  Out* c;
  cudaMallocManaged(&a, size * sizeof(In));
  cudaMallocManaged(&b, size * sizeof(In));
  cudaMallocManaged(&c, size * sizeof(Out));
  for (int i = 0; i < size; ++i) {
    a[i] = static_cast<In>(static_cast<float>(i % 7 - 3));
    b[i] = static_cast<In>(static_cast<float>(i % 5 - 2));
    c[i] = static_cast<Out>(static_cast<float>(i % 11));
  }
  multiply<In, Out, m, n><<<1, 32>>>(a, b, c);
  const cudaError_t status = cudaDeviceSynchronize();
  unsigned hash = 0;
  for (int i = 0; i < size; ++i) hash = hash * 31 + static_cast<int>(static_cast<float>(c[i]));
  std::printf("%s, %d x %d: %s, %08x\n", name, m, n, cudaGetErrorName(status), hash);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}

int main() {
  show<half, float, 16, 16>("half to float");
  show<half, float, 32, 8>("half to float");
  show<half, half, 8, 32>("half to half");
  show<__nv_bfloat16, float, 16, 16>("bfloat16 to float");
  show<signed char, int, 16, 16>("bytes to int");
}
