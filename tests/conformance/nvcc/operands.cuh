// Operands for trying instructions: every pair of edge values, and then seeded random ones.
#pragma once

#include <cstdint>
#include <cstring>
#include <iterator>
#include <random>
#include <vector>

constexpr int edges = 64;
constexpr int trials = 2 * edges * edges;

// How a number's bits are laid out. An integer has no exponent.
struct Layout {
  int bits;
  int exponent_bits = 0;
  bool is_pair = false;

  int fraction_bits() const { return bits - 1 - exponent_bits; }
  std::uint64_t all() const { return ~std::uint64_t{0} >> (64 - bits); }
  std::uint64_t infinity() const { return all() >> 1 >> fraction_bits() << fraction_bits(); }
  bool is_nan(std::uint64_t value) const {
    return exponent_bits != 0 && (value & all() >> 1) > infinity();
  }
};

inline std::uint64_t edge_value(Layout layout, int index) {
  const bool is_negative = index % 2 == 1;
  const std::uint64_t top = std::uint64_t{1} << (layout.bits - 1);
  if (layout.exponent_bits == 0) {
    const std::uint64_t sizes[edges / 2] = {
        0,        1,         2,          3,          7,          8,
        15,       16,        31,         32,         33,         63,
        64,       127,       128,        255,        256,        2049,
        0x7FFF,   0x8000,    65519,      65520,      0xFFFF,     0x7FFFFF,
        0x800000, 0x1000001, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, (1ULL << 53) + 1,
        top - 1,  top};
    return (is_negative ? -sizes[index / 2] : sizes[index / 2]) & layout.all();
  }
  const std::uint64_t unit = std::uint64_t{1} << layout.fraction_bits(), end = layout.infinity();
  const std::uint64_t one = end / unit / 2 * unit;
  const auto power = [&](int exponent) { return std::min(one + exponent * unit, end - unit); };
  const std::uint64_t sizes[edges / 2] = {0,
                                          1,
                                          3,
                                          unit / 2,
                                          unit - 1,
                                          unit,
                                          unit + 1,
                                          one / 2,
                                          one - unit,
                                          one - unit + 1,
                                          one - 1,
                                          one,
                                          one + 1,
                                          one + unit / 2,
                                          power(1),
                                          power(1) + unit / 4,
                                          power(1) + unit / 2,
                                          power(7),
                                          power(15),
                                          power(16) - 1,
                                          power(23) + 1,
                                          power(31) - 1,
                                          power(31),
                                          power(32),
                                          power(63),
                                          power(64),
                                          power(127),
                                          end - unit,
                                          end - 1,
                                          end,
                                          end + 1,
                                          end + unit / 2};
  return sizes[index / 2] | (is_negative ? top : 0);
}

// Half of the random reals lie near 1, where sums and differences have to round.
inline std::uint64_t random_value(Layout layout, std::mt19937_64& random) {
  std::uint64_t value = random() & layout.all();
  if (random() % 2 == 0) return value;
  if (layout.exponent_bits == 0) return value >> random() % layout.bits;
  const std::uint64_t bias = layout.infinity() >> layout.fraction_bits() >> 1;
  return (value & ~layout.infinity()) | (bias - 8 + random() % 20) << layout.fraction_bits();
}

// Three operands for each trial.
inline std::vector<std::uint64_t> operands_for(Layout layout) {
  std::mt19937_64 random(layout.bits + 100 * layout.exponent_bits);
  std::vector<std::uint64_t> values;
  for (int trial = 0; trial < trials; ++trial) {
    for (const int edge :
         {trial % edges, trial / edges, (trial * 7 + trial / edges * 13) % edges}) {
      std::uint64_t value =
          trial < edges * edges ? edge_value(layout, edge) : random_value(layout, random);
      if (layout.is_pair) value |= random_value(layout, random) << 16;
      values.push_back(value);
    }
  }
  return values;
}
