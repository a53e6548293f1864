// Comparing and choosing.
#include <utility>

#include "emulator/ptx/instructions/reals.hpp"

namespace cuda_emulator::ptx {
namespace {

// Every comparison is one of five tests, with its operands swapped or its answer inverted.
struct Comparison {
  enum Test { equal, less, less_or_equal, differ, ordered };

  Test test;
  bool swaps = false;
  bool inverts = false;
};

Comparison comparison_of(Instruction& in, Type type) {
  using C = Comparison;
  constexpr std::array<C, 18> all{{{C::equal},
                                   {C::differ},
                                   {C::less},
                                   {C::less_or_equal},
                                   {C::less, true},
                                   {C::less_or_equal, true},
                                   {C::less},
                                   {C::less_or_equal},
                                   {C::less, true},
                                   {C::less_or_equal, true},
                                   {C::differ, false, true},
                                   {C::equal, false, true},
                                   {C::less_or_equal, true, true},
                                   {C::less, true, true},
                                   {C::less_or_equal, false, true},
                                   {C::less, false, true},
                                   {C::ordered},
                                   {C::ordered, false, true}}};
  const int index = in.which({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "equ",
                              "neu", "ltu", "leu", "gtu", "geu", "num", "nan"});
  if (index < 0) in.refuse();
  return type.is_integer() && index == 1 ? C{C::equal, false, true} : all[index];
}

template <typename T>
Row compared(Instruction& in, Comparison comparison, Row a, Row b) {
  if (comparison.swaps) std::swap(a, b);
  const U32 flip = truth(comparison.inverts);
  if constexpr (std::is_floating_point_v<T>) {
    if (comparison.test == Comparison::differ)
      return in.map([=](T x, T y) { return (truth(x < y) | truth(y < x)) ^ flip; }, a, b);
    if (comparison.test == Comparison::ordered)
      return in.map([=](T x, T y) { return truth(!std::isunordered(x, y)) ^ flip; }, a, b);
  }
  switch (comparison.test) {
    case Comparison::equal: return in.map([=](T x, T y) { return truth(x == y) ^ flip; }, a, b);
    case Comparison::less: return in.map([=](T x, T y) { return truth(x < y) ^ flip; }, a, b);
    case Comparison::less_or_equal:
      return in.map([=](T x, T y) { return truth(x <= y) ^ flip; }, a, b);
    default: in.refuse();
  }
}

// One answer, or two for a pair of halves.
std::vector<Row> answers(Instruction& in, Type type) {
  const Comparison comparison = comparison_of(in, type);
  const bool flushes = in.has("ftz");
  const Row a = in.source(1, type), b = in.source(2, type);
  if (type.is_integer())
    return {with_integer(type, [&]<typename T>(T) { return compared<T>(in, comparison, a, b); })};
  if (!type.is_small_real()) {
    const Row x = flushed_if(in, flushes, a), y = flushed_if(in, flushes, b);
    return {with_real(type, [&]<typename T>(T) { return compared<T>(in, comparison, x, y); })};
  }
  const SmallReal format{SmallReal::of(type).fraction_bits, flushes};
  std::vector<Row> all;
  for (U32 by = 0; by < type.bits; by += 16) {
    const auto widen = [=](U32 bits) { return format.widen(bits >> by); };
    all.push_back(compared<double>(in, comparison, in.map(widen, a), in.map(widen, b)));
  }
  return all;
}

void combine_with_predicate(Instruction& in, std::vector<Row>& all) {
  const int operation = in.which({"and", "or", "xor"});
  if (operation < 0) return;
  for (Row& answer : all) {
    answer = in.map(
        [=](U32 p, U32 q) { return operation == 0   ? p & q
                                   : operation == 1 ? p | q
                                                    : p ^ q; },
        answer, in.source(3, pred));
  }
}

void decode_set_predicate(Instruction& in) {
  const auto to = in.parts(in.operand(0));
  std::vector<Row> all = answers(in, in.type());
  if (all.size() < to.size()) all.push_back(in.map([](U32 p) { return ~p; }, all[0]));
  if (all.size() != to.size()) in.refuse();
  combine_with_predicate(in, all);
  for (std::size_t i = to.size(); i-- > 0;) in.assign(*to[i], all[i]);
}

void decode_set(Instruction& in) {
  std::vector<Row> all = answers(in, in.type(1));
  combine_with_predicate(in, all);
  U32 yes = in.type().kind == Type::real ? std::bit_cast<U32>(1.0F) : ~0U;
  if (in.type().is_small_real()) yes = SmallReal::of(in.type()).narrow(1);
  if (all.size() == 1) return in.result(in.map([=](U32 p) { return p & yes; }, all[0]));
  in.result(in.map([=](U32 low, U32 high) { return (low & yes & 0xFFFF) | (high & yes) << 16; },
                   all[0], all[1]));
}

void decode_select(Instruction& in) {
  Row condition = in.source(3, in.name() == "selp" ? pred : in.type(1));
  if (in.name() == "slct") {
    condition = in.type(1).is_integer() ? in.map([](S32 c) { return truth(c >= 0); }, condition)
                                        : in.map([](float c) { return truth(c >= 0); },
                                                 flushed_if(in, in.has("ftz"), condition));
  }
  const Row a = in.raw_source(in.operand(1), in.type()),
            b = in.raw_source(in.operand(2), in.type());
  in.result(with_bits(in.type(), [&]<typename T>(T) {
    return in.map(
        [](T x, T y, S32 p) { return (x & static_cast<T>(p)) | (y & ~static_cast<T>(p)); }, a, b,
        condition);
  }));
}

}  // namespace

void add_comparisons(InstructionSet& set) {
  set["setp"] = decode_set_predicate;
  set["set"] = decode_set;
  set["selp"] = set["slct"] = decode_select;
}

}  // namespace cuda_emulator::ptx
