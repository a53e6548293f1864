// Recursion, virtual functions, a switch, the kernels' heap, printf, and masks in divergent code.
#include "../show.cuh"

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area(int size) const = 0;
};
struct Square : Shape {
  __device__ int area(int size) const override { return size * size; }
};
struct Triangle : Shape {
  __device__ int area(int size) const override { return size * (size + 1) / 2; }
};

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void call(int* out) {
  const int lane = static_cast<int>(threadIdx.x);
  const Shape* shape = lane % 3 == 0 ? static_cast<Shape*>(new Square) : new Triangle;
  int history[12];
  for (int i = 0; i < 12; ++i) history[i] = fibonacci((lane + i) % 9);
  out[lane] = 100 * shape->area(lane) + history[out[lane] + lane];
  delete shape;
}

__global__ void diverge(int* out) {
  const unsigned lane = threadIdx.x;
  const unsigned odd = __ballot_sync(0xFFF, lane % 2 == 1);
  int value = static_cast<int>(lane);
  if (lane % 2 == 1) {
    value = __shfl_xor_sync(odd, value, 2);
  } else {
    for (unsigned i = 0; i < lane; ++i) value += out[lane] % 7;
    value = __reduce_max_sync(0xFFF & ~odd, value);
  }
  __syncwarp(0xFFF);
  out[lane] = value * 100 + __popc(__activemask());
}

__global__ void print() {
  printf("%5d|%-4u|%08.3f|%lld|%c|%s|%#x|%e|100%%\n", -7, 8U, 3.14159, -(1LL << 40), 'z', "text",
         255, 1e-9);
}

int main() {
  const Integers out(12);
  call<<<1, 12>>>(out.get());
  out.show("calls");
  diverge<<<1, 12>>>(out.get());
  out.show("masks");
  print<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
}
