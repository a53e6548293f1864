// uchar4, uint2 and their kin, with the sizes and alignments that they have on a GPU.
#pragma once

// g++ has no hook for a function's result that is stored straight into memory, as in
// `words[i] = make_uint4(...)`. The template routes that store through an ordinary assignment, and
// being a template it leaves the type trivially copyable.
#define EMULATED_VECTOR(Name, alignment, ...) \
  struct alignas(alignment) Name {            \
    __VA_ARGS__;                              \
    Name& operator=(const Name&) = default;   \
    template <typename = void>                \
    Name& operator=(Name&& value) {           \
      return *this = value;                   \
    }                                         \
  };

#define EMULATED_VECTORS(name, T)                                            \
  EMULATED_VECTOR(name##1, sizeof(T), T x)                                   \
  EMULATED_VECTOR(name##2, 2 * sizeof(T), T x, y)                            \
  EMULATED_VECTOR(name##3, sizeof(T), T x, y, z)                             \
  EMULATED_VECTOR(name##4, sizeof(T) < 8 ? 4 * sizeof(T) : 16, T x, y, z, w) \
  inline name##1 make_##name##1(T x) { return {x}; }                         \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                 \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }         \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

EMULATED_VECTORS(char, signed char)
EMULATED_VECTORS(uchar, unsigned char)
EMULATED_VECTORS(short, short)
EMULATED_VECTORS(ushort, unsigned short)
EMULATED_VECTORS(int, int)
EMULATED_VECTORS(uint, unsigned)
EMULATED_VECTORS(long, long)
EMULATED_VECTORS(ulong, unsigned long)
EMULATED_VECTORS(longlong, long long)
EMULATED_VECTORS(ulonglong, unsigned long long)
EMULATED_VECTORS(float, float)
EMULATED_VECTORS(double, double)

#undef EMULATED_VECTORS
#undef EMULATED_VECTOR

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
