// Finds barriers and shuffles that some threads take no part in.
#pragma once

#include "emulator/runtime/events.hpp"
#include "emulator/runtime/findings.hpp"

namespace cuda_emulator {

class Convergence final : public Observer {
 public:
  explicit Convergence(Findings& findings) : findings_(findings) {}

  void on_block_barrier(const BlockBarrier& barrier) override {
    if (barrier.first_exited && !has_reported_barrier_) report(barrier, *barrier.first_exited);
  }
  void on_shuffle(const Shuffle& shuffle) override {
    if (!shuffle.source_takes_part && !has_reported_shuffle_) report(shuffle);
  }

 private:
  void report(const BlockBarrier& barrier, ThreadId exited);
  void report(const Shuffle& shuffle);

  Findings& findings_;
  bool has_reported_barrier_ = false;
  bool has_reported_shuffle_ = false;
};

}  // namespace cuda_emulator
