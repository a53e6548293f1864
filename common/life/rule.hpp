#pragma once

#include <cstdint>

namespace life {

// Bit n of `birth` says that a dead cell with n live neighbours is born, and bit n of `survival`
// that a live one stays alive. The default is Conway's B3/S23.
struct Rule {
  std::uint16_t birth = 1U << 3;
  std::uint16_t survival = 1U << 2 | 1U << 3;

  constexpr bool next(bool alive, int neighbours) const {
    return (((alive ? survival : birth) >> neighbours) & 1) != 0;
  }
  bool operator==(const Rule&) const = default;
};

inline constexpr Rule conway{};

}  // namespace life
