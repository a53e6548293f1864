// Instructions on two or four small integers in one register.
#include <algorithm>
#include <cstdlib>

#include "emulator/ptx/instruction.hpp"

namespace cuda_emulator::ptx {
namespace {

S32 element(U32 word, U32 index, U32 bits, bool is_signed) {
  const U32 at_top = word << (32 - bits * (index + 1));
  return is_signed ? static_cast<S32>(at_top) >> (32 - bits)
                   : static_cast<S32>(at_top >> (32 - bits));
}

void decode_dot_product(Instruction& in) {
  const U32 count = in.name() == "dp4a" ? 4 : 2;
  const U32 first_byte = in.which({"lo", "hi"}) == 1 ? 2 : 0;
  in.result(in.map(
      [=, a_is_signed = in.type(0).is_signed(), b_is_signed = in.type(1).is_signed()](U32 a, U32 b,
                                                                                      U32 sum) {
        for (U32 i = 0; i < count; ++i)
          sum +=
              element(a, i, 32 / count, a_is_signed) * element(b, first_byte + i, 8, b_is_signed);
        return sum;
      },
      in.source(1), in.source(2), in.source(3)));
}

using OnElements = S32 (*)(S32, S32);

OnElements video_operation_of(Instruction& in) {
  static const std::map<std::string_view, OnElements> operations{
      {"vadd", [](S32 a, S32 b) { return a + b; }},
      {"vsub", [](S32 a, S32 b) { return a - b; }},
      {"vavrg", [](S32 a, S32 b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }},
      {"vabsdiff", [](S32 a, S32 b) { return std::abs(a - b); }},
      {"vmin", [](S32 a, S32 b) { return std::min(a, b); }},
      {"vmax", [](S32 a, S32 b) { return std::max(a, b); }}};
  if (!in.name().starts_with("vset"))
    return operations.at(in.name().substr(0, in.name().size() - 1));
  constexpr std::array<OnElements, 6> comparisons{
      [](S32 a, S32 b) -> S32 { return a == b; }, [](S32 a, S32 b) -> S32 { return a != b; },
      [](S32 a, S32 b) -> S32 { return a < b; },  [](S32 a, S32 b) -> S32 { return a <= b; },
      [](S32 a, S32 b) -> S32 { return a > b; },  [](S32 a, S32 b) -> S32 { return a >= b; }};
  const int comparison = in.which({"eq", "ne", "lt", "le", "gt", "ge"});
  if (comparison < 0) in.refuse();
  return comparisons[comparison];
}

void decode_video(Instruction& in) {
  const U32 count = in.name().back() - '0', bits = 32 / count;
  const bool a_is_signed = in.type(in.types() - 2).is_signed(),
             b_is_signed = in.type(in.types() - 1).is_signed();
  const S32 least = in.type().is_signed() ? -(1 << (bits - 1)) : 0,
            greatest = least + (1 << bits) - 1;
  in.result(in.map(
      [=, operation = video_operation_of(in), saturates = in.has("sat"), adds = in.has("add")](
          U32 a, U32 b, U32 c) {
        U32 result = adds ? c : 0;
        for (U32 i = 0; i < count; ++i) {
          S32 value = operation(element(a, i, bits, a_is_signed), element(b, i, bits, b_is_signed));
          if (saturates) value = std::clamp(value, least, greatest);
          result += adds ? value : (value & ((1U << bits) - 1)) << i * bits;
        }
        return result;
      },
      in.source(1), in.source(2), in.source(3)));
}

}  // namespace

void add_packed(InstructionSet& set) {
  set["dp4a"] = set["dp2a"] = decode_dot_product;
  for (const char* name : {"vadd2", "vadd4", "vsub2", "vsub4", "vavrg2", "vavrg4", "vabsdiff2",
                           "vabsdiff4", "vmin2", "vmin4", "vmax2", "vmax4", "vset2", "vset4"}) {
    set[name] = decode_video;
  }
}

}  // namespace cuda_emulator::ptx
