#include "emulator/ptx/flow.hpp"

#include <algorithm>
#include <limits>

namespace cuda_emulator::ptx {
namespace {

// Bourdoncle's weak topological order: each loop is a strongly connected component, whose inside is
// ordered in the same way once its head is taken out. The order is built from its end.
class Orderer {
 public:
  explicit Orderer(const Successors& successors)
      : successors_(successors), number_(successors.size()) {}

  std::vector<Placed> order() {
    visit(0);
    return {reversed_.rbegin(), reversed_.rend()};
  }

 private:
  static constexpr std::size_t done = std::numeric_limits<std::size_t>::max();

  // Returns the earliest unfinished block that this one reaches.
  std::size_t visit(std::size_t block) {
    stack_.push_back(block);
    const std::size_t own = number_[block] = ++visits_;
    std::size_t earliest = done;
    for (const std::size_t next : successors_[block]) {
      earliest = std::min(earliest, number_[next] == 0 ? visit(next) : number_[next]);
    }
    if (earliest < own) return earliest;
    for (; stack_.back() != block; stack_.pop_back()) number_[stack_.back()] = 0;
    stack_.pop_back();
    number_[block] = done;
    if (earliest == own) place_inside_of_loop(block);
    reversed_.push_back({block});
    return done;
  }

  void place_inside_of_loop(std::size_t head) {
    const std::size_t latch = reversed_.size();
    reversed_.push_back({head, true});
    for (const std::size_t next : successors_[head]) {
      if (number_[next] == 0) visit(next);
    }
    const auto goes_round = [&](const Placed& inner) {
      const std::vector<std::size_t>& next = successors_[inner.block];
      return !inner.is_latch && std::find(next.begin(), next.end(), head) != next.end();
    };
    // If only the last block goes round, its own branch is the latch.
    const auto last = reversed_.begin() + static_cast<std::ptrdiff_t>(latch) + 1;
    if (last == reversed_.end() ||
        (!goes_round({head}) && std::none_of(last + 1, reversed_.end(), goes_round))) {
      reversed_.erase(last - 1);
    }
  }

  const Successors& successors_;
  std::vector<std::size_t> number_;  // 0 until it is visited.
  std::vector<std::size_t> stack_;
  std::vector<Placed> reversed_;
  std::size_t visits_ = 0;
};

}  // namespace

std::vector<Placed> order_blocks(const Successors& successors) {
  return Orderer(successors).order();
}

}  // namespace cuda_emulator::ptx
