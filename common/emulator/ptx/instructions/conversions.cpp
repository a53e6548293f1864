// cvt, between any two types of number.
#include <algorithm>
#include <limits>

#include "emulator/ptx/instructions/reals.hpp"

namespace cuda_emulator::ptx {
namespace {

constexpr Type f64{Type::real, 64};

U64 greatest_of(Type type) { return ~U64{0} >> (64 - type.bits + (type.is_signed() ? 1 : 0)); }
S64 least_of(Type type) { return type.is_signed() ? static_cast<S64>(~greatest_of(type)) : 0; }

Row between_integers(Instruction& in, Row value, Type to, Type from) {
  if (!in.has("sat")) return in.extended(in.resized(value, to.is_wide(), from.is_signed()), to);
  const Row clamped = in.map(
      [is_signed = from.is_signed(), least = least_of(to),
       greatest = greatest_of(to)](U64 x) -> U64 {
        return is_signed && static_cast<S64>(x) < 0 ? std::max(static_cast<S64>(x), least)
                                                    : std::min(x, greatest);
      },
      in.resized(value, true, from.is_signed()));
  return in.resized(clamped, to.is_wide(), false);
}

Row made_whole(Instruction& in, Row value) {
  const int how = in.which({"rni", "rzi", "rmi", "rpi"});
  if (how < 0) return value;
  return with_real(value.is_wide ? f64 : f32, [&]<typename T>(T) {
    if (how == 0) return in.map([](T x) { return canonical(std::nearbyint(x)); }, value);
    if (how == 1) return in.map([](T x) { return canonical(std::trunc(x)); }, value);
    if (how == 2) return in.map([](T x) { return canonical(std::floor(x)); }, value);
    return in.map([](T x) { return canonical(std::ceil(x)); }, value);
  });
}

Row as_double(Instruction& in, Row value) {
  return value.is_wide ? value : in.map([](float x) { return static_cast<double>(x); }, value);
}

Row to_integer(Instruction& in, Row value, Type to, Type from) {
  in.ignore({"sat"});
  // The ISA gives NaN the top bit if either type has 64 bits, and otherwise 0.
  const U64 for_nan = to.is_wide() || from.is_wide() ? U64{1} << (to.bits - 1) : 0;
  const Row wide = in.map(
      [=, least = least_of(to), greatest = greatest_of(to)](double x) -> U64 {
        if (std::isnan(x)) return for_nan;
        if (x <= static_cast<double>(least)) return least;
        if (x >= static_cast<double>(greatest)) return greatest;
        return x < 0 ? static_cast<S64>(x) : static_cast<U64>(x);
      },
      as_double(in, value));
  return in.extended(in.resized(wide, to.is_wide(), false), to);
}

Row to_real(Instruction& in, Row value, Type to, Type from) {
  const Rounding rounding = rounding_of(in);
  if (rounding != Rounding::nearest) set_rounding(in, rounding);
  if (from.is_integer()) {
    value = with_integer(from, [&]<typename From>(From) {
      return with_real(to, [&]<typename To>(To) {
        return in.map([](From x) { return static_cast<To>(x); }, value);
      });
    });
  } else if (to.is_wide()) {
    value = as_double(in, value);
  } else if (from.is_small_real()) {
    value = in.map([](double x) { return canonical(static_cast<float>(x)); }, value);
  } else if (value.is_wide) {
    value = in.map([](double x) { return static_cast<float>(x); }, value);
  }
  if (rounding != Rounding::nearest) set_rounding(in, Rounding::nearest);
  value = flushed_if(in, in.has("ftz"), value);
  return in.has("sat") ? saturated(in, value) : value;
}

// A float or a double.
Row real_source(Instruction& in, std::size_t index, Type from) {
  const Row value = in.source(index, from);
  if (!from.is_small_real()) return made_whole(in, flushed_if(in, in.has("ftz"), value));
  return made_whole(
      in, in.map([format = SmallReal::of(from)](U32 bits) { return format.widen(bits); }, value));
}

Row to_small_real(Instruction& in, Type to, Type from) {
  const Rounding rounding = rounding_of(in);
  const auto narrowed = [&](std::size_t index) {
    Row value = from.is_integer() ? to_real(in, in.source(index, from), f64, from)
                                  : as_double(in, real_source(in, index, from));
    if (in.has("sat")) value = saturated(in, value);
    return in.map([=, format = SmallReal::of(to), rectifies = in.has("relu")](
                      double x) { return format.narrow(rectifies && x <= 0 ? 0 : x, rounding); },
                  value);
  };
  if (!to.is_pair) return narrowed(1);
  return in.map([](U32 high, U32 low) { return high << 16 | low; }, narrowed(1), narrowed(2));
}

Row to_tensor_float(Instruction& in) {
  if (!in.has("rna")) in.refuse();
  return in.map(
      [](U32 bits) {
        return ((bits & 0x7F800000) == 0x7F800000 ? bits : bits + 0x1000) & ~0x1FFFU;
      },
      in.source(1, f32));
}

Row converted(Instruction& in, Type to, Type from) {
  if (from.is_pair || in.types() != 2) in.refuse();
  if (to.kind == Type::tensor_float) return to_tensor_float(in);
  if (to.is_small_real()) return to_small_real(in, to, from);
  if (from.is_integer())
    return (to.is_integer() ? between_integers : to_real)(in, in.source(1, from), to, from);
  return (to.is_integer() ? to_integer : to_real)(in, real_source(in, 1, from), to, from);
}

}  // namespace

void add_conversions(InstructionSet& set) {
  set["cvt"] = [](Instruction& in) {
    in.result(converted(in, in.type(0), in.type(1)), in.type(0).is_signed());
  };
}

}  // namespace cuda_emulator::ptx
