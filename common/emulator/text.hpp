// Small helpers for writing diagnoses.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace cuda_emulator {

// Joins strings and numbers.
template <typename... Parts>
std::string text(const Parts&... parts) {
  std::string joined;
  const auto append = [&joined]<typename Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part>) {
      joined += std::to_string(part);
    } else {
      joined += std::string_view(part);
    }
  };
  (append(parts), ...);
  return joined;
}

inline std::string counted(std::uint64_t count, std::string_view noun) {
  return text(count, " ", noun, count == 1 ? "" : "s");
}

using Extent = std::array<std::uint32_t, 3>;

inline std::uint64_t volume(const Extent& extent) {
  return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

// Item `index` of a grid or block, with as many coordinates as it has dimensions: "5", "(1, 0)".
inline std::string coordinates(std::uint64_t index, const Extent& extent) {
  const std::uint64_t x = index % extent[0];
  const std::uint64_t y = index / extent[0] % extent[1];
  if (extent[2] > 1) return text("(", x, ", ", y, ", ", index / extent[0] / extent[1], ")");
  return extent[1] > 1 ? text("(", x, ", ", y, ")") : text(x);
}

}  // namespace cuda_emulator
