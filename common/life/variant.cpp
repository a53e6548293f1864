#include "life/variant.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace life {
namespace {

std::uint16_t counts_in(std::string_view digits) {
  unsigned counts = 0;
  for (const char digit : digits) counts |= 1U << (digit - '0');
  return static_cast<std::uint16_t>(counts);
}

}  // namespace

Variant Variant::parse(const std::string& code) {
  if (code.empty()) return {};
  constexpr std::array<std::string_view, 4> sides{"none", "top", "bottom", "left"};
  std::array<std::array<char, 10>, 4> parts{};
  const int found = std::sscanf(code.c_str(), "%9[0-3]/B%9[0-9]/S%9[0-9]/%9s", parts[0].data(),
                                parts[1].data(), parts[2].data(), parts[3].data());
  const auto* side = std::ranges::find(sides, parts[3].data());
  if (found != 4 || parts[0][8] == 0 || side == sides.end()) {
    throw std::invalid_argument(code + " is no version of Life");
  }
  Variant variant{.rule = {counts_in(parts[1].data()), counts_in(parts[2].data())},
                  .live_side = static_cast<Side>(side - sides.begin())};
  for (std::size_t i = 0; i < variant.weights.size(); ++i) variant.weights[i] = parts[0][i] - '0';
  return variant;
}

bool Variant::is_alive(const Board& board, int x, int y, Edges edges) const {
  if (board.contains(x, y)) return board.get(x, y);
  if (edges == Edges::wrap) {
    return board.get((x + board.width()) % board.width(), (y + board.height()) % board.height());
  }
  return (live_side == Side::top && y < 0) || (live_side == Side::left && x < 0) ||
         (live_side == Side::bottom && y >= board.height());
}

int Variant::count(const Board& board, int x, int y, Edges edges) const {
  int sum = 0;
  for (int i = 0; i < 9; ++i) {
    sum += is_alive(board, x + i % 3 - 1, y + i / 3 - 1, edges) ? weights[i] : 0;
  }
  return sum;
}

Board Variant::advance(Board board, int generations, Edges edges) const {
  const int width = board.width();
  const std::size_t stride = width + 2;
  std::vector<std::uint8_t> ringed(stride * (board.height() + 2));
  std::vector<std::uint8_t> next(width);
  for (int generation = 0; generation < generations; ++generation) {
    for (int y = -1; y <= board.height(); ++y) {
      std::uint8_t* row = &ringed[(y + 1) * stride + 1];
      const bool is_inside = board.contains(0, y);
      if (is_inside) board.unpack_row(y, row);
      for (int x = -1; x <= width; x += is_inside ? width + 1 : 1) {
        row[x] = is_alive(board, x, y, edges) ? 1 : 0;
      }
    }
    for (int y = 0; y < board.height(); ++y) {
      for (int x = 0; x < width; ++x) {
        const std::uint8_t* corner = &ringed[y * stride + x];
        int sum = 0;
        for (int i = 0; i < 9; ++i) sum += weights[i] * corner[i / 3 * stride + i % 3];
        next[x] = rule.next(corner[stride + 1] != 0, sum) ? 1 : 0;
      }
      board.pack_row(y, next.data());
    }
  }
  return board;
}

}  // namespace life
