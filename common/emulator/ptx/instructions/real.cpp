// Arithmetic on floating-point numbers. An approximate instruction gives the host's nearest value.
#include <algorithm>
#include <cmath>
#include <limits>

#include "emulator/ptx/instructions/reals.hpp"

namespace cuda_emulator::ptx {
namespace {

template <typename T>
T extreme(T a, T b, bool wants_greater, bool keeps_nan) {
  if (std::isnan(a)) return keeps_nan ? a : b;
  if (std::isnan(b)) return keeps_nan ? b : a;
  const bool is_less = a < b || (a == b && std::signbit(a));
  return is_less == wants_greater ? b : a;
}

// Rounds to odd, so that rounding again to 16 bits gives what rounding once would.
double fused_for_narrowing(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double part = sum - product;
  const double error = (product - (sum - part)) + (c - part);
  if (!std::isfinite(sum) || error == 0 || (std::bit_cast<U64>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

using OnDoubles = double (*)(double, double, double);

OnDoubles small_operation(Instruction& in) {
  static const std::map<std::string_view, OnDoubles> operations{
      {"add", [](double a, double b, double) { return fused_for_narrowing(a, 1, b); }},
      {"sub", [](double a, double b, double) { return fused_for_narrowing(a, 1, -b); }},
      {"mul", [](double a, double b, double) { return a * b; }},
      {"fma", fused_for_narrowing},
      {"neg", [](double a, double, double) { return -a; }},
      {"abs", [](double a, double, double) { return std::fabs(a); }},
      {"min", [](double a, double b, double) { return extreme(a, b, false, false); }},
      {"max", [](double a, double b, double) { return extreme(a, b, true, false); }},
      {"ex2", [](double a, double, double) { return std::exp2(a); }},
      {"tanh", [](double a, double, double) { return std::tanh(a); }}};
  const auto found = operations.find(in.name());
  if (found == operations.end()) in.refuse();
  return found->second;
}

void decode_small(Instruction& in) {
  in.ignore({"rn", "approx"});
  SmallReal format = SmallReal::of(in.type());
  format.flushes = in.has("ftz");
  const OnDoubles operation = small_operation(in);
  const bool saturates = in.has("sat"), rectifies = in.has("relu"), keeps_nan = in.has("NaN");
  const auto one = [=](U32 a, U32 b, U32 c) {
    const double x = format.widen(a), y = format.widen(b);
    double value = keeps_nan && std::isunordered(x, y) ? x + y : operation(x, y, format.widen(c));
    if (saturates) value = value > 0 ? std::min(value, 1.0) : 0;
    return format.narrow(rectifies && value <= 0 ? 0 : value);
  };
  const auto source = [&](std::size_t i) { return in.source(std::min(i, in.operands() - 1), u32); };
  in.result(in.map(
      [=, is_pair = in.type().is_pair](U32 a, U32 b, U32 c) {
        return one(a, b, c) | (is_pair ? one(a >> 16, b >> 16, c >> 16) << 16 : 0);
      },
      source(1), source(2), source(3)));
}

template <typename T>
Row approximate(Instruction& in, Row a) {
  static const std::map<std::string_view, double (*)(double)> functions{
      {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
      {"sin", [](double x) { return std::sin(x); }},
      {"cos", [](double x) { return std::cos(x); }},
      {"lg2", [](double x) { return std::log2(x); }},
      {"ex2", [](double x) { return std::exp2(x); }},
      {"tanh", [](double x) { return std::tanh(x); }}};
  const auto found = functions.find(in.name());
  if (found == functions.end()) in.refuse();
  return in.map([function = found->second](T x) { return canonical(static_cast<T>(function(x))); },
                a);
}

template <typename T>
Row compute(Instruction& in, const std::vector<Row>& sources) {
  const std::string_view name = in.name();
  const Row a = sources.front(), b = sources[sources.size() > 1 ? 1 : 0], c = sources.back();
  const bool is_approximate = in.has("approx");
  if (name == "add") return in.map([](T x, T y) { return canonical(x + y); }, a, b);
  if (name == "sub") return in.map([](T x, T y) { return canonical(x - y); }, a, b);
  if (name == "mul") return in.map([](T x, T y) { return canonical(x * y); }, a, b);
  if (name == "fma" || name == "mad") {
    return in.map([](T x, T y, T z) { return canonical(std::fma(x, y, z)); }, a, b, c);
  }
  if (name == "div" && is_approximate) {
    // It multiplies by the reciprocal, which is flushed to zero for the largest divisors.
    return in.map(
        [](T x, T y) {
          return canonical(std::fabs(y) > T{0x1p126} ? x * std::copysign(T{0}, y) : x / y);
        },
        a, b);
  }
  if (name == "div") return in.map([](T x, T y) { return canonical(x / y); }, a, b);
  if (name == "rcp") return in.map([](T x) { return canonical(1 / x); }, a);
  if (name == "sqrt") return in.map([](T x) { return canonical(std::sqrt(x)); }, a);
  if (name == "neg") return in.map([](T x) { return -x; }, a);
  if (name == "abs") return in.map([](T x) { return std::fabs(x); }, a);
  if (name == "copysign") return in.map([](T sign, T x) { return std::copysign(x, sign); }, a, b);
  if (name != "min" && name != "max") return approximate<T>(in, a);
  if (sources.size() != 2) in.refuse();
  return in.map([greater = name == "max", keeps_nan = in.has("NaN")](
                    T x, T y) { return canonical(extreme(x, y, greater, keeps_nan)); },
                a, b);
}

// A GPU flushes what would be subnormal if exponents had no lower limit, even where that rounds up
// to the least normal number. Twice the result has the extra bit that tells.
Row flushed_before_rounding_up(Instruction& in, std::vector<Row> sources, Row value) {
  const auto doubled = [&](Row row) { return in.map([](float x) { return 2 * x; }, row); };
  sources[0] = doubled(sources[0]);
  if (sources.size() == 3) sources[2] = doubled(sources[2]);
  return in.map(
      [](float x, float twice) {
        return std::fabs(twice) < 0x1p-125F ? std::copysign(0.0F, x) : x;
      },
      value, compute<float>(in, sources));
}

void decode_test(Instruction& in) {
  constexpr int nan = 1, infinite = 2, subnormal = 4, normal = 8;
  constexpr std::array classes{
      0, subnormal | normal, infinite, infinite | subnormal | normal, nan, normal, subnormal};
  const int wanted =
      classes[in.which({"finite", "infinite", "number", "notanumber", "normal", "subnormal"}) + 1];
  in.result(with_real(in.type(), [&]<typename T>(T) {
    return in.map(
        [=](T x) {
          const int found = std::isnan(x)                        ? nan
                            : std::isinf(x)                      ? infinite
                            : std::fpclassify(x) == FP_SUBNORMAL ? subnormal
                                                                 : normal;
          return truth((found & wanted) != 0);
        },
        in.source(1));
  }));
}

}  // namespace

void decode_real_arithmetic(Instruction& in) {
  if (in.type().is_small_real()) return decode_small(in);
  if (in.type().kind != Type::real || in.operands() < 2) in.refuse();
  in.ignore({"full"});
  const bool flushes = in.has("ftz");
  const Rounding rounding = rounding_of(in);
  std::vector<Row> sources;
  for (std::size_t i = 1; i < in.operands(); ++i)
    sources.push_back(flushed_if(in, flushes, in.source(i)));
  if (rounding != Rounding::nearest) set_rounding(in, rounding);
  Row value = with_real(in.type(), [&]<typename T>(T) { return compute<T>(in, sources); });
  const bool scales = in.name() == "mul" || in.name() == "div" || sources.size() == 3;
  if (flushes && scales && !value.is_wide) value = flushed_before_rounding_up(in, sources, value);
  if (rounding != Rounding::nearest) set_rounding(in, Rounding::nearest);
  value = flushed_if(in, flushes, value);
  in.result(in.has("sat") ? saturated(in, value) : value);
}

void add_real(InstructionSet& set) {
  for (const char* name :
       {"fma", "rcp", "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh", "copysign"}) {
    set[name] = decode_real_arithmetic;
  }
  set["testp"] = decode_test;
}

}  // namespace cuda_emulator::ptx
