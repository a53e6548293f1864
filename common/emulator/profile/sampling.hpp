// Which blocks are watched, and for how many each of those stands. It goes by instructions and not
// by a clock, so a profile is the same on every machine.
#pragma once

#include <cstdint>
#include <random>

#include "emulator/runtime/sampler.hpp"

namespace cuda_emulator::profile {

// In instructions of warps.
struct Budgets {
  double watched_in_launch = 0;
  double watched_in_all = 0;    // After that, a launch gets few blocks, and a repeated one none.
  double unwatched_in_all = 0;  // The other blocks run while this lasts, for their results.
};

// The grid is cut into strata, and one block of each is drawn. The first, the last and the chosen
// block stand for themselves, since edges differ.
class Sampling {
 public:
  explicit Sampling(const Budgets& budgets) : budgets_(budgets) {}

  bool is_spent() const { return watched_in_all_ > budgets_.watched_in_all; }
  void begin(std::uint64_t blocks, std::uint64_t chosen, bool may_skip);
  // All the blocks of a launch that is known to take so many instructions.
  Stint pass_over(double instructions);
  Stint next(std::uint64_t first);

  void note_instructions(std::uint32_t count) { watched_ += count; }
  double weight() const { return static_cast<double>(weight_); }

 private:
  void draw_stratum(std::uint64_t first);
  Stint unwatched_until(std::uint64_t first, std::uint64_t end, double of_a_block);

  const Budgets budgets_;
  double watched_in_all_ = 0;
  double unwatched_in_all_ = 0;
  std::minstd_rand random_;

  // Of the launch:
  std::uint64_t blocks_ = 0;
  std::uint64_t chosen_ = 0;
  bool may_skip_ = false;
  bool is_skipping_ = false;
  double allowed_ = 0;
  double watched_ = 0;
  double watched_before_latest_ = 0;
  std::uint64_t drawn_so_far_ = 0;
  std::uint64_t drawn_ = 0;
  std::uint64_t stratum_end_ = 0;
  std::uint64_t weight_ = 1;
};

}  // namespace cuda_emulator::profile
