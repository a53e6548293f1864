#include "life/cpu_engine.hpp"

#include <array>
#include <utility>
#include <vector>

#include "life/board.hpp"

namespace life {
namespace {

using Word = Board::Word;

// 64 two-bit numbers, one in each bit position.
struct Sum {
  Word ones;
  Word twos;
};

Sum add(Word a, Word b, Word c) { return {a ^ b ^ c, (a & b) | (c & (a ^ b))}; }

// The live cells of 64 blocks of 3 x 3, centres included, as four binary digits.
using Total = std::array<Word, 4>;

Total add(Sum above, Sum middle, Sum below) {
  const Sum low = add(above.ones, middle.ones, below.ones);
  const Sum high = add(above.twos, middle.twos, below.twos);
  const Word carry = low.twos & high.ones;
  return {low.ones, low.twos ^ high.ones, high.twos ^ carry, high.twos & carry};
}

Word equals(const Total& total, int value) {
  Word matches = ~Word{0};
  for (int digit = 0; digit < 4; ++digit) {
    matches &= ((value >> digit) & 1) != 0 ? total[digit] : ~total[digit];
  }
  return matches;
}

Word apply_conway(Word alive, const Total& total) {
  return equals(total, 3) | (alive & equals(total, 4));
}

Word apply_rule(Rule rule, Word alive, const Total& total) {
  Word next = 0;
  for (int neighbours = 0; neighbours <= 8; ++neighbours) {
    if (rule.next(false, neighbours)) next |= ~alive & equals(total, neighbours);
    if (rule.next(true, neighbours)) next |= alive & equals(total, neighbours + 1);
  }
  return next;
}

class CpuEngine final : public Simulation {
 public:
  CpuEngine(const Config& config, Rule rule)
      : wraps_(config.edges == Edges::wrap),
        rule_(rule),
        current_(config.width, config.height),
        next_(config.width, config.height) {
    sums_.fill(std::vector<Sum>(current_.words_per_row()));
  }

  void load(const Board& board) override { current_ = board; }
  void store(Board& board) override { board = current_; }

  void advance(int generations) override {
    for (int generation = 0; generation < generations; ++generation) {
      if (rule_ == conway) {
        step([](Word alive, const Total& total) { return apply_conway(alive, total); });
      } else {
        step([this](Word alive, const Total& total) { return apply_rule(rule_, alive, total); });
      }
    }
  }

 private:
  // Adds each cell of row y to its left and right neighbours. y may be just off the board.
  void sum_across(int y, std::vector<Sum>& sums) const {
    const int width = current_.width();
    const int height = current_.height();
    if (y < 0 || y == height) {
      if (!wraps_) return sums.assign(sums.size(), Sum{});
      y = y < 0 ? height - 1 : 0;
    }
    const Word* words = current_.row(y);
    const std::size_t last = sums.size() - 1;
    Word from_left = wraps_ && current_.get(width - 1, y) ? 1 : 0;
    for (std::size_t i = 0; i < last; ++i) {
      sums[i] = add(words[i] << 1 | from_left, words[i], words[i] >> 1 | words[i + 1] << 63);
      from_left = words[i] >> 63;
    }
    const Word from_right = wraps_ ? (words[0] & 1) << ((width - 1) % Board::cells_per_word) : 0;
    sums[last] = add(words[last] << 1 | from_left, words[last], words[last] >> 1 | from_right);
  }

  template <typename ApplyRule>
  void step(ApplyRule next_word) {
    auto& [above, middle, below] = sums_;
    sum_across(-1, above);
    sum_across(0, middle);
    const std::size_t words = current_.words_per_row();
    for (int y = 0; y < current_.height(); ++y) {
      sum_across(y + 1, below);
      const Word* alive = current_.row(y);
      Word* next = next_.row(y);
      for (std::size_t i = 0; i < words; ++i) {
        next[i] = next_word(alive[i], add(above[i], middle[i], below[i]));
      }
      next[words - 1] &= next_.last_word_mask();
      above.swap(middle);
      middle.swap(below);
    }
    std::swap(current_, next_);
  }

  bool wraps_;
  Rule rule_;
  Board current_;
  Board next_;
  std::array<std::vector<Sum>, 3> sums_;
};

}  // namespace

std::unique_ptr<Simulation> make_cpu_engine(const Config& config, Rule rule) {
  return std::make_unique<CpuEngine>(config, rule);
}

}  // namespace life
