#include "emulator/profile/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cuda_emulator::profile {
namespace {

constexpr double fewest_drawn = 8;
constexpr double most_drawn = 1000;
constexpr double least_for_a_launch = 50'000;  // Even the smallest takes room in the recording.
constexpr double instructions_worth_a_core = 20'000;

}  // namespace

void Sampling::begin(std::uint64_t blocks, std::uint64_t chosen, bool may_skip) {
  watched_in_all_ += std::max(std::exchange(watched_, 0), least_for_a_launch);
  allowed_ = is_spent() ? least_for_a_launch : budgets_.watched_in_launch;
  blocks_ = blocks;
  chosen_ = chosen;
  may_skip_ = may_skip;
  is_skipping_ = false;
  watched_before_latest_ = 0;
  drawn_so_far_ = stratum_end_ = 0;
  random_.seed();
}

void Sampling::draw_stratum(std::uint64_t first) {
  const double latest = watched_ - std::exchange(watched_before_latest_, watched_);
  const auto drawn = static_cast<double>(drawn_so_far_++);
  const auto left = static_cast<double>(blocks_ - first);
  double length = 1;
  if (first != 0 && first != chosen_ && left > 1) {
    const double affordable = (allowed_ - watched_) / std::max({latest, watched_ / drawn, 1.0});
    const double wanted =
        std::max({std::min(affordable, most_drawn - drawn), fewest_drawn - drawn, 1.0});
    // One long stratum at the end would rest on a single block.
    const double longest = static_cast<double>(blocks_) / std::max(fewest_drawn - 3, drawn / 2);
    if (affordable < left) length = std::ceil(std::min(left / wanted, longest));
    length =
        std::min(length, static_cast<double>((first < chosen_ ? chosen_ : blocks_ - 1) - first));
  }
  weight_ = static_cast<std::uint64_t>(length);
  stratum_end_ = first + weight_;
  drawn_ = first + random_() % weight_;
}

Stint Sampling::unwatched_until(std::uint64_t first, std::uint64_t end, double of_a_block) {
  const double rest_of_launch = of_a_block * static_cast<double>(blocks_ - first);
  is_skipping_ |= may_skip_ && unwatched_in_all_ + rest_of_launch > budgets_.unwatched_in_all;
  if (is_skipping_) return {end, Stint::skipped};
  const double instructions = of_a_block * static_cast<double>(end - first);
  unwatched_in_all_ += instructions;
  return {end, Stint::unwatched,
          static_cast<std::uint64_t>(instructions / instructions_worth_a_core)};
}

Stint Sampling::pass_over(double instructions) {
  return unwatched_until(0, blocks_, instructions / static_cast<double>(blocks_));
}

Stint Sampling::next(std::uint64_t first) {
  if (first >= stratum_end_) draw_stratum(first);
  if (first == drawn_) return {first + 1, Stint::watched};
  const std::uint64_t seen = drawn_so_far_ - (first < drawn_ ? 1 : 0);
  return unwatched_until(first, first < drawn_ ? drawn_ : stratum_end_,
                         watched_ / static_cast<double>(seen));
}

}  // namespace cuda_emulator::profile
