#include "life/board.hpp"

#include <bit>
#include <cstring>
#include <stdexcept>
#include <string>

namespace life {
namespace {

static_assert(std::endian::native == std::endian::little, "as every CUDA host is");

constexpr std::uint64_t low_bit_of_each_byte = 0x0101010101010101;

std::uint64_t spread_bits_over_bytes(std::uint8_t bits) {
  const std::uint64_t bit_i_in_byte_i = (bits * low_bit_of_each_byte) & 0x8040201008040201;
  return ((bit_i_in_byte_i + 0x7F7F7F7F7F7F7F7F) >> 7) & low_bit_of_each_byte;
}

std::uint8_t gather_bits_from_bytes(std::uint64_t bytes) {
  return static_cast<std::uint8_t>(((bytes & low_bit_of_each_byte) * 0x0102040810204080) >> 56);
}

}  // namespace

Board::Board(int width, int height) : width_(width), height_(height) {
  if (width < 1 || height < 1 || width > max_side || height > max_side) {
    throw std::invalid_argument("a board's sides must be from 1 to " + std::to_string(max_side) +
                                ", not " + std::to_string(width) + "x" + std::to_string(height));
  }
  words_.resize(words_per_row() * height);
}

std::int64_t Board::population() const {
  std::int64_t alive = 0;
  for (const Word word : words_) alive += std::popcount(word);
  return alive;
}

void Board::clear_padding() {
  for (int y = 0; y < height_; ++y) row(y)[words_per_row() - 1] &= last_word_mask();
}

void Board::unpack_row(int y, std::uint8_t* cells) const {
  const auto* packed = reinterpret_cast<const std::uint8_t*>(row(y));
  int x = 0;
  for (; x + 8 <= width_; x += 8) {
    const std::uint64_t eight = spread_bits_over_bytes(packed[x / 8]);
    std::memcpy(cells + x, &eight, sizeof eight);
  }
  for (; x < width_; ++x) cells[x] = get(x, y) ? 1 : 0;
}

void Board::pack_row(int y, const std::uint8_t* cells) {
  auto* packed = reinterpret_cast<std::uint8_t*>(row(y));
  int x = 0;
  for (; x + 8 <= width_; x += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, cells + x, sizeof eight);
    packed[x / 8] = gather_bits_from_bytes(eight);
  }
  for (; x < width_; ++x) set(x, y, (cells[x] & 1U) != 0);
}

}  // namespace life
