// Runs each instruction on 8192 sets of operands, and prints a hash of its results.
// Given a file's name, it writes all results there too, to show where two runs differ.
#include <cstdio>
#include <fstream>

#include "operands.cuh"

// h, r and l are integers of 16, 32 and 64 bits, and n is a small count. f and d are float and
// double, and F a float in an integer's register. H is half and B bfloat16; X and Y are pairs.
enum Type { h, r, l, n, f, d, F, H, B, X, Y, types };
constexpr Layout layouts[types] = {{16},    {32},    {64},    {7},           {32, 8},      {64, 11},
                                   {32, 8}, {16, 5}, {16, 8}, {16, 5, true}, {16, 8, true}};

#define IN_h "h"
#define IN_r "r"
#define IN_l "l"
#define IN_n "r"
#define IN_f "r"
#define IN_d "l"
#define IN_F "r"
#define IN_H "h"
#define IN_B "h"
#define IN_X "r"
#define IN_Y "r"

template <Type type>
using Bits = std::conditional_t<
    type == l || type == d, std::uint64_t,
    std::conditional_t<type == h || type == H || type == B, std::uint16_t, std::uint32_t>>;

__global__ void run_all(const std::uint64_t* operands, std::uint64_t* results,
                        std::uint64_t* scratch) {
  __shared__ std::uint64_t shared[edges];
  const int trial = blockIdx.x * blockDim.x + threadIdx.x;
  std::uint64_t in[types][3];
#pragma unroll
  for (int i = 0; i < 3 * types; ++i)
    in[i / 3][i % 3] = operands[(i / 3 * trials + trial) * 3 + i % 3];
  const auto in_global = __cvta_generic_to_global(scratch + trial);
  const auto in_shared = static_cast<unsigned>(__cvta_generic_to_shared(shared + threadIdx.x));
  results += trial;
#define FORM(out, a, b, c, text)                                                                   \
  {                                                                                                \
    Bits<out> result;                                                                              \
    asm volatile(text                                                                              \
                 : "=" IN_##out(result)                                                            \
                 : IN_##a(static_cast<Bits<a>>(in[a][0])), IN_##b(static_cast<Bits<b>>(in[b][1])), \
                   IN_##c(static_cast<Bits<c>>(in[c][2])), "l"(in_global), "r"(in_shared));        \
    *results = result;                                                                             \
    results += trials;                                                                             \
  }
#include "opcode_forms.cuh"
#undef FORM
}

struct Form {
  Type result;
  const char* text;
};

const Form forms[] = {
#define FORM(out, a, b, c, text) {out, text},
#include "opcode_forms.cuh"
#undef FORM
};

// The ISA does not say which NaN an instruction gives.
std::uint64_t with_one_nan(std::uint64_t value, Layout layout) {
  const auto part = [&](std::uint64_t bits) { return layout.is_nan(bits) ? layout.all() : bits; };
  return layout.is_pair ? part(value >> 16) << 16 | part(value & 0xFFFF) : part(value);
}

int main(int count, char** words) {
  std::vector<std::uint64_t> values;
  for (const Layout layout : layouts) {
    for (const std::uint64_t value : operands_for(layout)) values.push_back(value);
  }
  std::vector<std::uint64_t> found(std::size(forms) * trials);
  std::uint64_t *operands, *results, *scratch;
  cudaMalloc(&operands, values.size() * 8);
  cudaMalloc(&results, found.size() * 8);
  cudaMalloc(&scratch, trials * 8);
  cudaMemcpy(operands, values.data(), values.size() * 8, cudaMemcpyHostToDevice);
  run_all<<<trials / edges, edges>>>(operands, results, scratch);
  std::puts(cudaGetErrorName(
      cudaMemcpy(found.data(), results, found.size() * 8, cudaMemcpyDeviceToHost)));
  auto result = found.begin();
  for (const Form& form : forms) {
    std::uint64_t hash = 0;
    for (int trial = 0; trial < trials; ++trial, ++result) {
      *result = with_one_nan(*result, layouts[form.result]);
      hash = (hash ^ hash >> 29 ^ *result) * 0x9E3779B97F4A7C15;
    }
    std::printf("%08x %s\n", static_cast<unsigned>(hash >> 32), form.text);
  }
  if (count > 1) {
    std::ofstream(words[1]).write(reinterpret_cast<char*>(found.data()), found.size() * 8);
  }
  cudaDeviceReset();
}
