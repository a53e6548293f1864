#include "life/soup.hpp"

#include <bit>
#include <cmath>
#include <stdexcept>

#include "life/cores.hpp"
#include "life/thread_pool.hpp"

namespace life {
namespace {

constexpr int density_bits = 16;

// Output number `counter` of the SplitMix64 generator.
std::uint64_t random_bits(std::uint64_t key, std::uint64_t counter) {
  std::uint64_t bits = key + (counter + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// Reads the density's binary digits from the last to the first: AND with fair bits halves the
// chance of a 1, and OR halves the chance of a 0. A density of 0.5 costs one draw.
Board::Word random_word(std::uint64_t key, std::uint64_t index, std::uint32_t density) {
  if (density == 1U << density_bits) return ~Board::Word{0};
  Board::Word word = 0;
  for (int digit = std::countr_zero(density); digit < density_bits; ++digit) {
    const Board::Word fair = random_bits(key, index * density_bits + digit);
    word = ((density >> digit) & 1U) != 0 ? word | fair : word & fair;
  }
  return word;
}

}  // namespace

Board random_soup(int width, int height, double density, std::uint64_t seed, int first_row) {
  if (!(density >= 0 && density <= 1)) throw std::invalid_argument("a density is from 0 to 1");
  const auto fixed_point = static_cast<std::uint32_t>(std::lround(density * (1 << density_bits)));
  const std::uint64_t key = random_bits(seed, 0);
  Board board(width, height);
  Board::Word* words = board.row(0);
  const std::uint64_t skipped = board.words_per_row() * first_row;
  ThreadPool(usable_cores())
      .run_in_pieces(board.word_count(), [=](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
          words[index] = random_word(key, skipped + index, fixed_point);
        }
      });
  board.clear_padding();
  return board;
}

}  // namespace life
