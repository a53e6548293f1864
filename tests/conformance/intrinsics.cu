// Integer intrinsics on awkward values, atomics, and the vector types.
#include "show.cuh"

constexpr int intrinsic_count = 34;

__global__ void intrinsics(int* out, unsigned a, unsigned b, unsigned c) {
  const int i = static_cast<int>(a);
  const int j = static_cast<int>(b);
  const unsigned long long both = 1ULL * a << 32 | b;
  const long long results[intrinsic_count] = {__popc(a),
                                              __popcll(both),
                                              __ffs(i),
                                              __ffsll(both),
                                              __clz(i),
                                              __clzll(both),
                                              __brev(a),
                                              __funnelshift_l(a, b, c),
                                              __funnelshift_r(a, b, c),
                                              __funnelshift_lc(a, b, c),
                                              __funnelshift_rc(a, b, c),
                                              __byte_perm(a, b, c & 0x7777),
                                              __mul24(i, j),
                                              __umul24(a, b),
                                              __mulhi(i, j),
                                              __umulhi(a, b),
                                              __sad(i, j, c),
                                              __usad(a, b, c),
                                              __vadd4(a, b),
                                              __vsub4(a, b),
                                              __vminu4(a, b),
                                              __vmaxu4(a, b),
                                              __vseteq4(a, b),
                                              __vsetne4(a, b),
                                              __vsetltu4(a, b),
                                              __vsetgeu4(a, b),
                                              __vcmpeq4(a, b),
                                              __vcmpgtu4(a, b),
                                              __vcmpleu4(a, b),
                                              min(i, j),
                                              max(i, j),
                                              min(a, j),
                                              umax(a, b),
                                              __ldg(out + intrinsic_count)};
  for (int k = 0; k < intrinsic_count; ++k) out[k] = static_cast<int>(results[k]);
}

__global__ void atomics(int* out) {
  const int thread = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  atomicAdd(&out[0], thread);
  atomicSub(&out[1], 2);
  atomicMin(&out[2], 50 - thread);
  atomicMax(&out[3], thread * 7 % 101);
  atomicOr(&out[4], 1 << thread % 9);
  atomicXor(&out[5], thread * thread);
  atomicInc(reinterpret_cast<unsigned*>(&out[6]), 16);
  atomicDec(reinterpret_cast<unsigned*>(&out[7]), 16);
  if (atomicCAS(&out[8], 0, 9) == 0) atomicAdd(&out[9], 1);
  atomicAdd(&out[11], atomicExch(&out[10], 1));
}

__global__ void vectors(int4* out) {
  const uchar4 bytes = make_uchar4(1, 2, 3, 4);
  *out = make_int4(*reinterpret_cast<const int*>(&bytes), alignof(uint2), sizeof(uchar3),
                   alignof(ulonglong2));
}

int main() {
  const unsigned inputs[][3] = {{0, 0, 0},
                                {0xFFFFFFFF, 1, 32},
                                {0x80000000, 0x7FFFFFFF, 33},
                                {0x03F00380, 0x03100281, 0x5140},
                                {0x12345678, 0x9ABCDEF0, 7}};
  const Integers results(intrinsic_count + 1);
  for (const auto& [a, b, c] : inputs) {
    intrinsics<<<1, 1>>>(results.get(), a, b, c);
    results.show("intrinsics");
  }
  const Integers counters(12);
  atomics<<<3, 50>>>(counters.get());
  counters.show("atomics");
  const Integers four(4);
  vectors<<<1, 1>>>(reinterpret_cast<int4*>(four.get()));
  four.show("vectors");
}
