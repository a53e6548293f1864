// Instructions on bits, and moves.
#include <algorithm>
#include <bit>
#include <type_traits>

#include "emulator/ptx/instruction.hpp"

namespace cuda_emulator::ptx {
namespace {

template <typename T>
constexpr U32 width = 8 * sizeof(T);

template <typename T>
T low_bits(U32 count) {
  return count >= width<T> ? ~T{0} : (T{1} << count) - 1;
}

void decode_bitwise(Instruction& in) {
  const auto source = [&](std::size_t i) { return in.raw_source(in.operand(i), in.type()); };
  in.result(with_bits(in.type(), [&]<typename T>(T) {
    if (in.name() == "not") return in.map([](T a) { return ~a; }, source(1));
    if (in.name() == "cnot") return in.map([](T a) { return T{a == 0}; }, in.source(1));
    if (in.name() == "and") return in.map([](T a, T b) { return a & b; }, source(1), source(2));
    if (in.name() == "or") return in.map([](T a, T b) { return a | b; }, source(1), source(2));
    return in.map([](T a, T b) { return a ^ b; }, source(1), source(2));
  }));
}

void decode_lookup(Instruction& in) {
  std::array<U32, 8> table{};
  for (U32 i = 0; i < table.size(); ++i) table[i] = truth((in.literal(4) >> i & 1) != 0);
  in.result(in.map(
      [=](U32 a, U32 b, U32 c) {
        const auto pick = [](U32 by, U32 one, U32 zero) { return (by & one) | (~by & zero); };
        return pick(a, pick(b, pick(c, table[7], table[6]), pick(c, table[5], table[4])),
                    pick(b, pick(c, table[3], table[2]), pick(c, table[1], table[0])));
      },
      in.source(1), in.source(2), in.source(3)));
}

void decode_shift(Instruction& in) {
  const bool is_left = in.name() == "shl";
  const Row a = in.source(1);
  in.result(with_integer(in.type(), [&]<typename T>(T) {
    using U = std::make_unsigned_t<T>;
    if (in.operand(2).kind == Operand::integer && in.literal(2) < width<T>) {
      const U32 by = in.literal(2);
      return is_left ? in.map([=](U x) { return x << by; }, a)
                     : in.map([=](T x) { return x >> by; }, a);
    }
    const Row count = in.source(2, u32);
    if (is_left)
      return in.map([](U x, U32 by) -> U { return by < width<T> ? x << by : 0; }, a, count);
    return in.map(
        [](T x, U32 by) -> T {
          return by < width<T> || std::is_signed_v<T> ? x >> std::min(by, width<T> - 1) : 0;
        },
        a, count);
  }));
}

void decode_funnel(Instruction& in) {
  const bool is_left = in.which({"l", "r"}) == 0, clamps = in.which({"clamp", "wrap"}) == 0;
  in.result(in.map(
      [=](U32 low, U32 high, U32 count) {
        const U32 by = clamps ? std::min(count, 32U) : count % 32;
        return static_cast<U32>((U64{high} << 32 | low) >> (is_left ? 32 - by : by));
      },
      in.source(1), in.source(2), in.source(3)));
}

void decode_count(Instruction& in) {
  const Row a = in.source(1);
  in.result(with_bits(in.type(), [&]<typename T>(T) {
    if (in.name() == "popc") return in.map([](T x) { return std::popcount(x); }, a);
    if (in.name() == "clz") return in.map([](T x) { return std::countl_zero(x); }, a);
    if (in.name() == "brev") {
      return in.map(
          [](T x) {
            T reversed = 0;
            for (U32 i = 0; i < width<T>; ++i) reversed = reversed << 1 | (x >> i & 1);
            return reversed;
          },
          a);
    }
    return in.map(
        [is_signed = in.type().is_signed(), wants_shift = in.has("shiftamt")](T x) -> U32 {
          const U32 zeros = std::countl_zero(is_signed && x >> (width<T> - 1) != 0 ? T(~x) : x);
          return wants_shift && zeros < width<T> ? zeros : width<T> - 1 - zeros;
        },
        a);
  }));
}

void decode_find_nth(Instruction& in) {
  in.result(in.map(
      [](U32 mask, U32 base, S32 offset) {
        if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
        S64 to_go = std::abs(S64{offset});
        for (U32 at = base; at<32; at += offset> 0 ? 1 : -1) {
          if ((mask >> at & 1) != 0 && --to_go == 0) return at;
        }
        return ~0U;
      },
      in.source(1), in.source(2), in.source(3)));
}

void decode_extract(Instruction& in) {
  in.result(with_bits(in.type(), [&]<typename T>(T) {
    return in.map(
        [is_signed = in.type().is_signed()](T a, U32 b, U32 c) -> T {
          const U32 start = b & 0xFF, length = c & 0xFF;
          const T field = low_bits<T>(start < width<T> ? std::min(length, width<T> - start) : 0);
          const bool is_negative = is_signed && length != 0 &&
                                   (a >> std::min(start + length - 1, width<T> - 1) & 1) != 0;
          return (a >> start % width<T> & field) | (is_negative ? ~field : 0);
        },
        in.source(1), in.source(2, u32), in.source(3, u32));
  }));
}

void decode_insert(Instruction& in) {
  in.result(with_bits(in.type(), [&]<typename T>(T) {
    return in.map(
        [](T a, T b, U32 c, U32 d) -> T {
          const U32 start = c & 0xFF;
          if (start >= width<T>) return b;
          const T field = low_bits<T>(d & 0xFF) << start;
          return (b & ~field) | (a << start & field);
        },
        in.source(1), in.source(2), in.source(3, u32), in.source(4, u32));
  }));
}

void decode_mask(Instruction& in) {
  const auto limit = [clamps = in.which({"clamp", "wrap"}) == 0](U32 n) {
    return clamps ? std::min(n, 32U) : n % 32;
  };
  const Row a = in.source(1), b = in.source(2, u32);
  if (in.name() == "bmsk") {
    return in.result(in.map(
        [=](U32 start, U32 length) {
          return static_cast<U32>(low_bits<U64>(limit(length)) << limit(start));
        },
        a, b));
  }
  in.result(in.map(
      [=, is_signed = in.type().is_signed()](U32 value, U32 length) {
        const U32 kept = low_bits<U32>(limit(length));
        return is_signed && (value & (kept ^ kept >> 1)) != 0 ? value | ~kept : value & kept;
      },
      a, b));
}

void decode_permute(Instruction& in) {
  in.result(in.map(
      [](U32 a, U32 b, U32 selectors) {
        U32 result = 0;
        for (U32 i = 0; i < 4; ++i, selectors >>= 4) {
          const auto byte = static_cast<std::int8_t>((U64{b} << 32 | a) >> (selectors & 7) * 8);
          result |= static_cast<U32>(((selectors & 8) != 0 ? byte >> 7 : byte) & 0xFF) << i * 8;
        }
        return result;
      },
      in.source(1), in.source(2), in.source(3)));
}

// mov also packs several registers into one, and unpacks one into several.
void decode_move(Instruction& in) {
  const Type type = in.type();
  const auto to = in.parts(in.operand(0)), from = in.parts(in.operand(1));
  if (in.has("v2") || in.has("v4")) in.refuse();
  if (to.size() == 1 && from.size() == 1) return in.result(in.raw_source(*from[0], type));
  const Type piece{Type::untyped,
                   static_cast<unsigned>(type.bits / std::max(to.size(), from.size()))};
  with_bits(type, [&]<typename T>(T) {
    Row whole =
        from.size() == 1 ? in.raw_source(*from[0], type) : in.names.constant(0, type.is_wide());
    for (U32 i = 0; from.size() > 1 && i < from.size(); ++i) {
      whole = in.map([by = i * piece.bits](T rest, U32 part) { return rest | T{part} << by; },
                     whole, in.source(*from[i], piece));
    }
    if (to.size() == 1) in.result(whole);
    std::vector<Row> pieces;
    for (U32 i = 0; to.size() > 1 && i < to.size(); ++i) {
      pieces.push_back(
          in.map([by = i * piece.bits](T all) { return static_cast<U32>(all >> by); }, whole));
    }
    for (std::size_t i = pieces.size(); i-- > 0;) in.assign(*to[i], pieces[i]);
    return whole;
  });
}

}  // namespace

void add_logic(InstructionSet& set) {
  for (const char* name : {"and", "or", "xor", "not", "cnot"}) set[name] = decode_bitwise;
  for (const char* name : {"popc", "clz", "brev", "bfind"}) set[name] = decode_count;
  set["shl"] = set["shr"] = decode_shift;
  set["bmsk"] = set["szext"] = decode_mask;
  set["lop3"] = decode_lookup;
  set["shf"] = decode_funnel;
  set["fns"] = decode_find_nth;
  set["bfe"] = decode_extract;
  set["bfi"] = decode_insert;
  set["prmt"] = decode_permute;
  set["mov"] = decode_move;
}

}  // namespace cuda_emulator::ptx
