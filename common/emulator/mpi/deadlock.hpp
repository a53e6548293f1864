// Finds that all ranks wait for each other. They tell each other through shared memory, so this
// works where they are on one machine.
#pragma once

#include <mpi.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace cuda_emulator::mpi {

class DeadlockWatch {
 public:
  // All ranks call these two together.
  void start();
  void stop();

  // Polls until `is_done`, or ends the process with a finding. `call` is what it waits in.
  void wait(const std::string& call, const std::function<bool()>& is_done);
  // A long message takes many polls.
  void allow_for(std::size_t bytes);

 private:
  struct Rank {
    std::atomic<std::uint64_t> waits;      // Odd while it is waiting.
    std::atomic<std::uint64_t> polled_in;  // The sum of all ranks' waits at its last poll.
    std::atomic<std::uint64_t> polls;      // Since that sum last changed.
    std::atomic<std::uint64_t> longest_message;
    std::array<char, 160> call;
  };

  bool is_hopeless();
  [[noreturn]] void report() const;

  MPI_Win window_ = MPI_WIN_NULL;
  std::span<Rank> ranks_;
  int own_ = 0;
  double quiet_since_ = 0;
};

}  // namespace cuda_emulator::mpi
