// Integer intrinsics. Each is one instruction on a GPU, so none of them branches here: a kernel
// that uses them must not look as if its path depended on its data.
#pragma once

namespace cuda_emulator::abi {

template <typename T>
T select(bool condition, T if_true, T if_false) {
  const T both[] = {if_false, if_true};
  return *(both + condition);
}

long long saturated(float whole, long long least, long long most, long long for_nan);

// Applies `operation` to each of the four bytes of a and b.
template <typename Operation>
unsigned per_byte(unsigned a, unsigned b, Operation operation) {
  unsigned result = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    result |= (operation(int(a >> shift & 0xFF), int(b >> shift & 0xFF)) & 0xFFU) << shift;
  }
  return result;
}

}  // namespace cuda_emulator::abi

// Plain overloads, as in CUDA, so that a program's own template or `std::min` is never ambiguous.
#define EMULATED_MIN_MAX(Result, A, B)                                      \
  inline Result min(A a, B b) {                                             \
    return cuda_emulator::abi::select<Result>((Result)b < (Result)a, b, a); \
  }                                                                         \
  inline Result max(A a, B b) {                                             \
    return cuda_emulator::abi::select<Result>((Result)a < (Result)b, b, a); \
  }
#define EMULATED_INTEGER_MIN_MAX(T)                    \
  EMULATED_MIN_MAX(T, T, T)                            \
  EMULATED_MIN_MAX(unsigned T, unsigned T, unsigned T) \
  EMULATED_MIN_MAX(unsigned T, unsigned T, T)          \
  EMULATED_MIN_MAX(unsigned T, T, unsigned T)

EMULATED_INTEGER_MIN_MAX(int)
EMULATED_INTEGER_MIN_MAX(long)
EMULATED_INTEGER_MIN_MAX(long long)
EMULATED_MIN_MAX(float, float, float)
EMULATED_MIN_MAX(double, double, double)
EMULATED_MIN_MAX(double, float, double)
EMULATED_MIN_MAX(double, double, float)

#undef EMULATED_INTEGER_MIN_MAX
#undef EMULATED_MIN_MAX

inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return __builtin_clz(x | 1) + (x == 0); }
inline int __clzll(long long x) { return __builtin_clzll(x | 1) + (x == 0); }

inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x0F0F0F0F0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F0F0F0F0F);
  return __builtin_bswap64(x);
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return (1ULL * high << 32 | low) << min(shift, 32U) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return (1ULL * high << 32 | low) >> min(shift, 32U);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const unsigned long long bytes = 1ULL * high << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
  return result;
}

inline int __mul24(int a, int b) { return 1LL * (a << 8 >> 8) * (b << 8 >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
inline int __mulhi(int a, int b) { return 1LL * a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return 1ULL * a * b >> 32; }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }

#define EMULATED_PER_BYTE(name, expression)                                                      \
  inline unsigned name(unsigned first, unsigned second) {                                        \
    return cuda_emulator::abi::per_byte(first, second, [](int a, int b) { return expression; }); \
  }

EMULATED_PER_BYTE(__vadd4, a + b)
EMULATED_PER_BYTE(__vsub4, a - b)
EMULATED_PER_BYTE(__vminu4, min(a, b))
EMULATED_PER_BYTE(__vmaxu4, max(a, b))
EMULATED_PER_BYTE(__vseteq4, a == b)
EMULATED_PER_BYTE(__vsetne4, a != b)
EMULATED_PER_BYTE(__vsetltu4, a < b)
EMULATED_PER_BYTE(__vsetleu4, a <= b)
EMULATED_PER_BYTE(__vsetgtu4, a > b)
EMULATED_PER_BYTE(__vsetgeu4, a >= b)

#undef EMULATED_PER_BYTE

inline unsigned __vcmpeq4(unsigned a, unsigned b) { return __vseteq4(a, b) * 0xFF; }
inline unsigned __vcmpne4(unsigned a, unsigned b) { return __vsetne4(a, b) * 0xFF; }
inline unsigned __vcmpltu4(unsigned a, unsigned b) { return __vsetltu4(a, b) * 0xFF; }
inline unsigned __vcmpleu4(unsigned a, unsigned b) { return __vsetleu4(a, b) * 0xFF; }
inline unsigned __vcmpgtu4(unsigned a, unsigned b) { return __vsetgtu4(a, b) * 0xFF; }
inline unsigned __vcmpgeu4(unsigned a, unsigned b) { return __vsetgeu4(a, b) * 0xFF; }

// These saturate, where a cast in C++ is undefined.
#define EMULATED_ROUNDING(suffix, rounded)                                            \
  inline int __float2int_##suffix(float x) {                                          \
    return cuda_emulator::abi::saturated(rounded(x), -2147483647 - 1, 2147483647, 0); \
  }                                                                                   \
  inline unsigned __float2uint_##suffix(float x) {                                    \
    return cuda_emulator::abi::saturated(rounded(x), 0, 4294967295, 0);               \
  }                                                                                   \
  inline long long __float2ll_##suffix(float x) {                                     \
    constexpr long long most = 9223372036854775807;                                   \
    return cuda_emulator::abi::saturated(rounded(x), -most - 1, most, -most - 1);     \
  }

EMULATED_ROUNDING(rn, __builtin_rintf)
EMULATED_ROUNDING(rz, __builtin_truncf)
EMULATED_ROUNDING(ru, __builtin_ceilf)
EMULATED_ROUNDING(rd, __builtin_floorf)

#undef EMULATED_ROUNDING

template <typename T>
T __ldg(const T* pointer) {
  const T value = *pointer;
  return value;
}
