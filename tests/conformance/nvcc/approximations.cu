// The approximate instructions, and the maths library that is built on them, keep to their bounds.
#include <algorithm>
#include <cmath>
#include <cstdio>

constexpr int count = 4096;

template <typename Real, typename Function>
__global__ void apply(Real* values, Function function) {
  Real& value = values[blockIdx.x * blockDim.x + threadIdx.x];
  value = function(value);
}

// `bound` is on the error relative to the true value, or to `scale` where that is larger.
template <typename Real, typename OnDevice, typename Exact>
void hold(const char* name, double from, double to, double bound, double scale, OnDevice on_device,
          Exact exact) {
  Real* values;
  cudaMallocManaged(&values, count * sizeof(Real));
  const auto operand = [&](int i) {
    return static_cast<Real>(from + (to - from) * i / (count - 1));
  };
  for (int i = 0; i < count; ++i) values[i] = operand(i);
  apply<<<count / 256, 256>>>(values, on_device);
  cudaDeviceSynchronize();
  int beyond = 0;
  for (int i = 0; i < count; ++i) {
    const long double wanted = exact(static_cast<long double>(operand(i)));
    beyond +=
        !(std::abs(values[i] - wanted) <= bound * std::max<long double>(std::abs(wanted), scale));
  }
  std::printf("%s: %d of %d beyond the bound\n", name, beyond, count);
  cudaFree(values);
}

#define INSTRUCTION(text, from, to, bound, scale, exact) \
  hold<float>(                                           \
      text, from, to, bound, scale,                      \
      [] __device__(float x) {                           \
        asm(text ";" : "+f"(x));                         \
        return x;                                        \
      },                                                 \
      [](long double x) { return exact; })
#define FUNCTION(Real, name, from, to, bound)                                         \
  hold<Real>(                                                                         \
      #Real " " #name, from, to, bound, 0, [] __device__(Real x) { return name(x); }, \
      [](long double x) { return std::name(x); })

int main() {
  INSTRUCTION("rcp.approx.f32 %0, %0", 0.001, 1000, 0x1p-23, 0, 1 / x);
  INSTRUCTION("sqrt.approx.f32 %0, %0", 0, 1000, 0x1p-22, 0, std::sqrt(x));
  INSTRUCTION("rsqrt.approx.f32 %0, %0", 0.001, 1000, 0x1p-22, 0, 1 / std::sqrt(x));
  INSTRUCTION("div.approx.f32 %0, 3.0, %0", 0.001, 1000, 0x1p-22, 0, 3 / x);
  INSTRUCTION("div.full.f32 %0, 3.0, %0", 0.001, 1000, 0x1p-22, 0, 3 / x);
  INSTRUCTION("sin.approx.f32 %0, %0", -3.14, 3.14, 0x1p-20, 1, std::sin(x));
  INSTRUCTION("cos.approx.f32 %0, %0", -3.14, 3.14, 0x1p-20, 1, std::cos(x));
  INSTRUCTION("lg2.approx.f32 %0, %0", 0.001, 1000, 0x1p-22, 1, std::log2(x));
  INSTRUCTION("ex2.approx.f32 %0, %0", -100, 100, 0x1p-22, 0, std::exp2(x));
  INSTRUCTION("tanh.approx.f32 %0, %0", -9, 9, 0x1p-11, 0, std::tanh(x));
  FUNCTION(float, sin, -1e6, 1e6, 0x1p-22);
  FUNCTION(float, exp, -80, 80, 0x1p-22);
  FUNCTION(float, log, 0.001, 1000, 0x1p-23);
  FUNCTION(float, erf, -4, 4, 0x1p-22);
  FUNCTION(double, cos, -1e12, 1e12, 0x1p-51);
  FUNCTION(double, exp, -700, 700, 0x1p-52);
  FUNCTION(double, log, 0.001, 1000, 0x1p-52);
  FUNCTION(double, atan, -50, 50, 0x1p-51);
  FUNCTION(double, cbrt, -50, 50, 0x1p-52);
}
