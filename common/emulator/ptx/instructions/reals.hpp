// What the instructions on floating-point numbers have in common.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "emulator/ptx/instruction.hpp"

namespace cuda_emulator::ptx {

enum class Rounding { nearest, towards_zero, down, up };

// The instruction's .rn, .rz, .rm or .rp.
Rounding rounding_of(Instruction& in);
// The host rounds the following steps so. The steps that change its mode cannot be reordered.
void set_rounding(Instruction& in, Rounding rounding);

// A GPU's float arithmetic gives only one NaN. Doubles keep their payloads, as on the host.
inline float canonical(float value) {
  return value != value ? std::bit_cast<float>(0x7FFFFFFFU) : value;
}
inline double canonical(double value) { return value; }

inline float flushed(float value) {
  const auto bits = std::bit_cast<U32>(value);
  return std::bit_cast<float>((bits & 0x7F800000) == 0 ? bits & 0x80000000 : bits);
}
Row flushed_if(Instruction& in, bool flushes, Row floats);
Row saturated(Instruction& in, Row reals);

// Half precision or bfloat16, in the low 16 bits. A double holds every such number.
struct SmallReal {
  int fraction_bits;
  bool flushes = false;

  static SmallReal of(Type type) { return {type.kind == Type::bfloat ? 7 : 10}; }
  double widen(U32 bits) const;
  U32 narrow(double value, Rounding rounding = Rounding::nearest) const;
};

// For the opcodes that integers have too.
void decode_real_arithmetic(Instruction& in);

}  // namespace cuda_emulator::ptx
