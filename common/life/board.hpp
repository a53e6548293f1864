#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>  // IWYU pragma: keep. A lesson may count on getting it from here.

namespace life {

// A rectangle of cells, one bit each. Column x is bit x % 64 of word x / 64 of its row, and the
// bits beyond the last column are always 0.
class Board {
 public:
  using Word = std::uint64_t;
  static constexpr int cells_per_word = 64;
  static constexpr int max_side = 1 << 30;

  Board() = default;
  // All dead. Throws std::invalid_argument unless both sides are from 1 to max_side.
  Board(int width, int height);

  Board(const Board& other);
  Board(Board&& other) noexcept;
  Board& operator=(const Board& other);
  Board& operator=(Board&& other) noexcept;
  ~Board();

  static std::size_t words_for(int width) {
    return (static_cast<std::size_t>(width) + cells_per_word - 1) / cells_per_word;
  }
  static std::uint64_t bytes_for(int width, int height) {
    return std::uint64_t{words_for(width)} * sizeof(Word) * static_cast<std::uint64_t>(height);
  }

  int width() const { return width_; }
  int height() const { return height_; }
  std::int64_t cell_count() const { return std::int64_t{width_} * height_; }
  std::int64_t population() const;

  bool contains(int x, int y) const { return x >= 0 && x < width_ && y >= 0 && y < height_; }
  bool get(int x, int y) const {
    return ((row(y)[x / cells_per_word] >> (x % cells_per_word)) & 1U) != 0;
  }
  void set(int x, int y, bool alive) {
    Word& word = row(y)[x / cells_per_word];
    const Word bit = Word{1} << (x % cells_per_word);
    word = alive ? word | bit : word & ~bit;
  }

  // Rows follow one another with no gap, so row(0) is also the start of all word_count() words.
  std::size_t words_per_row() const { return words_for(width_); }
  std::size_t word_count() const { return words_per_row() * height_; }
  Word* row(int y) { return words_ + y * words_per_row(); }
  const Word* row(int y) const { return words_ + y * words_per_row(); }

  // The bits of a row's last word that are cells.
  Word last_word_mask() const { return ~Word{0} >> (words_per_row() * cells_per_word - width_); }
  // Zeroes the bits beyond the last column, after whole words were written.
  void clear_padding();

  // Converts between row y and `width` bytes that are each 0 or 1.
  void unpack_row(int y, std::uint8_t* cells) const;
  void pack_row(int y, const std::uint8_t* cells);

  // Overwrites `count` rows, from row y down, with those of a board of the same width.
  void copy_rows(int y, const Board& from, int from_y, int count);

  // Spelt out because lessons include this header, and they are C++17.
  bool operator==(const Board& other) const;

 private:
  int width_ = 0;
  int height_ = 0;
  // Owned. A vector would write every page of a new board on one core, and a smart pointer would
  // make get() and set() slow in the unoptimised code that calls them.
  Word* words_ = nullptr;
};

}  // namespace life
