// Small helpers for writing about a trace. They need no library, so any reader of one can use them.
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
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

using Extent = std::array<std::uint32_t, 3>;

inline std::uint64_t volume(const Extent& extent) {
  return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

// Item `index` of a grid or block, with as many coordinates as it has dimensions: "5", "(1, 0)".
inline std::string coordinates(std::uint64_t index, const Extent& extent) {
  std::string all = std::to_string(index % extent[0]);
  if (extent[1] <= 1 && extent[2] <= 1) return all;
  all.append(", ").append(std::to_string(index / extent[0] % extent[1]));
  if (extent[2] > 1) all.append(", ").append(std::to_string(index / extent[0] / extent[1]));
  return "(" + all + ")";
}

}  // namespace cuda_emulator
