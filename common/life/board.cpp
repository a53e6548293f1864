#include "life/board.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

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

// A large board then takes one page fault in place of 512. It is only advice, and may be refused.
void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }
#endif
}

// calloc leaves a large block untouched, so its pages cost nothing until a thread writes them.
Board::Word* allocate_zeroed(std::size_t count) {
  if (count == 0) return nullptr;
  void* words = std::calloc(count, sizeof(Board::Word));
  if (words == nullptr) throw std::bad_alloc();
  prefer_huge_pages(words, count * sizeof(Board::Word));
  return static_cast<Board::Word*>(words);
}

// Always inlined, so that it is compiled for its caller's instruction set.
[[gnu::always_inline]] inline std::int64_t count_bits(const Board::Word* words, std::size_t count) {
  std::int64_t bits = 0;
  for (std::size_t i = 0; i < count; ++i) bits += __builtin_popcountll(words[i]);
  return bits;
}

#ifdef __x86_64__
[[gnu::target("popcnt")]] std::int64_t count_bits_in_hardware(const Board::Word* words,
                                                              std::size_t count) {
  return count_bits(words, count);
}
#endif

}  // namespace

Board::Board(int width, int height) : width_(width), height_(height) {
  if (width < 1 || height < 1 || width > max_side || height > max_side) {
    throw std::invalid_argument("a board's sides must be from 1 to " + std::to_string(max_side) +
                                ", not " + std::to_string(width) + "x" + std::to_string(height));
  }
  words_ = allocate_zeroed(word_count());
}

Board::Board(const Board& other)
    : width_(other.width_), height_(other.height_), words_(allocate_zeroed(other.word_count())) {
  std::copy_n(other.row(0), word_count(), row(0));
}

Board::Board(Board&& other) noexcept { *this = std::move(other); }

Board& Board::operator=(const Board& other) {
  if (this == &other) return *this;
  if (word_count() != other.word_count()) return *this = Board(other);
  width_ = other.width_;
  height_ = other.height_;
  std::copy_n(other.row(0), word_count(), row(0));
  return *this;
}

Board& Board::operator=(Board&& other) noexcept {
  width_ = std::exchange(other.width_, 0);
  height_ = std::exchange(other.height_, 0);
  std::free(std::exchange(words_, std::exchange(other.words_, nullptr)));
  return *this;
}

Board::~Board() { std::free(words_); }

void Board::copy_rows(int y, const Board& from, int from_y, int count) {
  std::copy(from.row(from_y), from.row(from_y + count), row(y));
}

bool Board::operator==(const Board& other) const {
  return width_ == other.width_ && height_ == other.height_ &&
         std::equal(row(0), row(height_), other.row(0));
}

std::int64_t Board::population() const {
#ifdef __x86_64__
  if (__builtin_cpu_supports("popcnt")) return count_bits_in_hardware(row(0), word_count());
#endif
  return count_bits(row(0), word_count());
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
