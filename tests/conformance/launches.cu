// The limits of a launch, and how errors are remembered and named.
#include "show.cuh"

__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}

// CUDA 12 says cudaErrorInvalidConfiguration where CUDA 13 says cudaErrorInvalidValue.
void show_launch(const char* label, void (*kernel)(), dim3 grid, dim3 block, int shared = 0) {
  kernel<<<grid, block, shared>>>();
  const cudaError_t waited = cudaDeviceSynchronize();
  const cudaError_t peeked = cudaPeekAtLastError();
  const cudaError_t taken = cudaGetLastError();
  const cudaError_t error = taken == cudaErrorInvalidConfiguration ? cudaErrorInvalidValue : taken;
  std::printf("%s: wait %d, error %d, peek agrees %d, then %d\n", label, waited, error,
              peeked == taken, cudaGetLastError());
}

#define LAUNCH(kernel, ...) show_launch(#kernel " " #__VA_ARGS__, kernel, __VA_ARGS__)

int main() {
  LAUNCH(nothing, 1, 1024);
  LAUNCH(nothing, 1, 1025);
  LAUNCH(nothing, 1, dim3(32, 33));
  LAUNCH(nothing, 1, dim3(1, 1, 64));
  LAUNCH(nothing, 1, dim3(1, 1, 65));
  LAUNCH(nothing, 0, 1);
  LAUNCH(nothing, 1, 0);
  LAUNCH(nothing, dim3(1, 65535), 1);
  LAUNCH(nothing, dim3(1, 65536), 1);
  LAUNCH(nothing, 1, 1, 48 * 1024);
  LAUNCH(nothing, 1, 1, 48 * 1024 + 1);
  SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  LAUNCH(nothing, 1, 1, 60000);
  LAUNCH(bounded, 1, 64);
  LAUNCH(bounded, 1, 65);

  for (const int code : {0,   1,   2,   3,   4,   9,   12,  13,  21,  35,  52,  100, 101,
                         400, 600, 700, 701, 702, 710, 712, 713, 716, 719, 801, 999}) {
    const auto error = static_cast<cudaError_t>(code);
    std::printf("%d %s: %s\n", code, cudaGetErrorName(error), cudaGetErrorString(error));
  }
}
