#include "emulator/ptx/instructions/reals.hpp"

#include <algorithm>
#include <cfenv>
#include <limits>

namespace cuda_emulator::ptx {

Rounding rounding_of(Instruction& in) {
  return static_cast<Rounding>(std::max(in.which({"rn", "rz", "rm", "rp"}), 0));
}

void set_rounding(Instruction& in, Rounding rounding) {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  in.emit([mode = modes[static_cast<int>(rounding)]](Warp&, Lanes) { std::fesetround(mode); });
}

Row flushed_if(Instruction& in, bool flushes, Row floats) {
  return flushes && !floats.is_wide ? in.map([](float a) { return flushed(a); }, floats) : floats;
}

Row saturated(Instruction& in, Row reals) {
  return with_real(reals.is_wide ? u64 : u32, [&]<typename T>(T) {
    return in.map([](T a) { return a > 0 ? std::min(a, T{1}) : T{0}; }, reals);
  });
}

double SmallReal::widen(U32 bits) const {
  const U32 all_ones = 0x7FFF >> fraction_bits;
  const U32 exponent = (bits & 0x7FFF) >> fraction_bits;
  const U32 fraction = bits & ((1U << fraction_bits) - 1);
  const int scale = static_cast<int>(std::max(exponent, 1U) - all_ones / 2) - fraction_bits;
  const auto unit = std::bit_cast<double>(static_cast<U64>(1023 + scale) << 52);
  double size = unit * (exponent == 0 ? fraction : fraction + (1U << fraction_bits));
  if (exponent == 0 && flushes) size = 0;
  if (exponent == all_ones)
    size = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return (bits & 0x8000) != 0 ? -size : size;
}

U32 SmallReal::narrow(double value, Rounding rounding) const {
  if (std::isnan(value)) return 0x7FFF;
  const U32 sign = std::signbit(value) ? 0x8000 : 0;
  const U32 infinity = 0x7FFF >> fraction_bits << fraction_bits;
  if (std::isinf(value)) return sign | infinity;
  if (value == 0) return sign;
  const bool rounds_away = rounding == (sign != 0 ? Rounding::down : Rounding::up);
  const int bias = 0x3FFF >> fraction_bits;
  const int exponent = std::max(std::ilogb(value), flushes ? -bias : 1 - bias);
  const double units = std::scalbn(std::fabs(value), fraction_bits - exponent);
  double whole = rounds_away ? std::ceil(units) : std::floor(units);
  if (rounding == Rounding::nearest) whole = std::nearbyint(units);
  if (flushes && exponent == -bias && whole < 2 << fraction_bits) return sign;
  // A fraction that rounds up to 2 carries into the exponent.
  const U32 size = ((exponent + bias - 1) << fraction_bits) + static_cast<U32>(whole);
  if (size >= infinity)
    return sign | (rounding == Rounding::nearest || rounds_away ? infinity : infinity - 1);
  return sign | size;
}

}  // namespace cuda_emulator::ptx
