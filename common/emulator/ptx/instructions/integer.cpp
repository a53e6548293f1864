// Arithmetic on integers.
#include <algorithm>
#include <limits>
#include <type_traits>

#include "emulator/ptx/instructions/reals.hpp"

namespace cuda_emulator::ptx {
namespace {

__extension__ using U128 = unsigned __int128;
__extension__ using S128 = __int128;

template <typename T>
using Twice = std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, S64, U64>,
                                 std::conditional_t<std::is_signed_v<T>, S128, U128>>;

S32 clamped(S64 value) {
  return static_cast<S32>(
      std::clamp<S64>(value, std::numeric_limits<S32>::min(), std::numeric_limits<S32>::max()));
}

// After sub.cc the flag is a borrow.
Row sum_with_carry(Instruction& in, Row a, Row b, bool subtracts, bool takes_carry) {
  const Row carry = takes_carry ? in.names.carry() : in.names.constant(0, false);
  return with_bits(in.type(), [&]<typename T>(T) {
    const auto whole = [=](T x, T y, U32 c) {
      return subtracts ? Twice<T>{x} - y - c : Twice<T>{x} + y + c;
    };
    const Row value =
        in.map([=](T x, T y, U32 c) { return static_cast<T>(whole(x, y, c)); }, a, b, carry);
    if (!in.has("cc")) return value;
    const Row next = in.map(
        [=](T x, T y, U32 c) { return static_cast<U32>(whole(x, y, c) >> 8 * sizeof(T) & 1); }, a,
        b, carry);
    in.emit([next, flag = in.names.carry()](Warp& warp, Lanes lanes) {
      warp.blend(flag, warp.row<U32>(next), lanes);
    });
    return value;
  });
}

Row sum(Instruction& in, Row a, Row b) {
  const bool subtracts = in.name().starts_with("sub");
  const bool takes_carry = in.name().ends_with('c');
  if (takes_carry || in.has("cc")) return sum_with_carry(in, a, b, subtracts, takes_carry);
  if (in.has("sat"))
    return in.map([=](S32 x, S32 y) { return clamped(subtracts ? S64{x} - y : S64{x} + y); }, a, b);
  return with_bits(a.is_wide ? u64 : u32, [&]<typename T>(T) {
    return subtracts ? in.map([](T x, T y) { return x - y; }, a, b)
                     : in.map([](T x, T y) { return x + y; }, a, b);
  });
}

Row product(Instruction& in) {
  const Type type = in.type();
  const Row a = in.source(1), b = in.source(2);
  const bool is_high = in.has("hi");
  if (in.name().ends_with("24")) {
    in.ignore({"lo"});
    return in.map(
        [=](U32 x, U32 y) {
          const auto low_24 = [&](U32 v) {
            return type.is_signed() ? S64{static_cast<S32>(v << 8) >> 8} : S64{v & 0xFFFFFF};
          };
          return static_cast<U32>(low_24(x) * low_24(y) >> (is_high ? 16 : 0));
        },
        a, b);
  }
  if (in.has("wide") && type.bits == 32) {
    return type.is_signed() ? in.map([](S32 x, S32 y) { return S64{x} * y; }, a, b)
                            : in.map([](U32 x, U32 y) { return U64{x} * y; }, a, b);
  }
  in.ignore({"lo"});
  if (!is_high)
    return with_bits(type,
                     [&]<typename T>(T) { return in.map([](T x, T y) { return x * y; }, a, b); });
  return with_integer(type, [&]<typename T>(T) {
    return in.map([bits = type.bits](T x, T y) { return static_cast<T>(Twice<T>{x} * y >> bits); },
                  a, b);
  });
}

Row multiply_and_add(Instruction& in) {
  if (in.has("lo") && in.name() == "mad" && in.type().bits == 32 && !in.has("cc")) {
    return in.map([](U32 x, U32 y, U32 z) { return x * y + z; }, in.source(1), in.source(2),
                  in.source(3));
  }
  const Row first = product(in);
  return sum(in, first, in.source(3, first.is_wide ? u64 : u32));
}

// PTX leaves the result of a division by zero open. A GPU gives all ones.
Row divide(Instruction& in) {
  const Row a = in.source(1), b = in.source(2);
  return with_integer(in.type(), [&]<typename T>(T) {
    return in.map(
        [wants_rest = in.name() == "rem"](T x, T y) -> T {
          if (y == 0) return ~T{0};
          if (std::is_signed_v<T> && y == ~T{0}) return wants_rest ? 0 : -static_cast<U64>(x);
          return wants_rest ? x % y : x / y;
        },
        a, b);
  });
}

Row compare(Instruction& in) {
  const Row a = in.source(1), b = in.source(2);
  return with_integer(in.type(), [&]<typename T>(T) {
    if (in.name() == "min") return in.map([](T x, T y) { return x < y ? x : y; }, a, b);
    if (in.name() == "max") return in.map([](T x, T y) { return x < y ? y : x; }, a, b);
    using U = std::make_unsigned_t<T>;
    return in.map([](T x, T y, U z) { return z + (x < y ? U(y) - U(x) : U(x) - U(y)); }, a, b,
                  in.source(3));
  });
}

Row change_sign(Instruction& in) {
  return with_bits(in.type(), [&]<typename T>(T) {
    if (in.name() == "neg") return in.map([](T x) { return -x; }, in.source(1));
    return in.map([](T x) { return x >> (8 * sizeof(T) - 1) != 0 ? -x : x; }, in.source(1));
  });
}

Row add_or_subtract(Instruction& in) { return sum(in, in.source(1), in.source(2)); }

template <Row (*compute)(Instruction&)>
void unless_real(Instruction& in) {
  in.type().is_integer() ? in.result(compute(in)) : decode_real_arithmetic(in);
}

}  // namespace

void add_integer(InstructionSet& set) {
  for (const char* name : {"add", "sub", "addc", "subc"}) set[name] = unless_real<add_or_subtract>;
  for (const char* name : {"mul", "mul24"}) set[name] = unless_real<product>;
  for (const char* name : {"mad", "madc", "mad24"}) set[name] = unless_real<multiply_and_add>;
  for (const char* name : {"div", "rem"}) set[name] = unless_real<divide>;
  for (const char* name : {"min", "max", "sad"}) set[name] = unless_real<compare>;
  for (const char* name : {"neg", "abs"}) set[name] = unless_real<change_sign>;
}

}  // namespace cuda_emulator::ptx
