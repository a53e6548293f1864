#include "emulator/mpi/deadlock.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <string_view>

#include "emulator/format.hpp"
#include "emulator/messages.hpp"

namespace cuda_emulator::mpi {

void DeadlockWatch::start() {
  int count = 0;
  int count_here = 0;
  MPI_Comm machine = MPI_COMM_NULL;
  PMPI_Comm_rank(MPI_COMM_WORLD, &own_);
  PMPI_Comm_size(MPI_COMM_WORLD, &count);
  PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, own_, MPI_INFO_NULL, &machine);
  PMPI_Comm_size(machine, &count_here);
  if (count_here == count) {
    Rank* first = nullptr;
    auto bytes = static_cast<MPI_Aint>(own_ == 0 ? count * sizeof(Rank) : 0);
    int unit = 1;
    PMPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, machine, static_cast<void*>(&first),
                             &window_);
    PMPI_Win_shared_query(window_, 0, &bytes, &unit, static_cast<void*>(&first));
    if (own_ == 0) std::uninitialized_value_construct_n(first, count);
    ranks_ = {first, static_cast<std::size_t>(count)};
    PMPI_Barrier(machine);
  }
  PMPI_Comm_free(&machine);
}

void DeadlockWatch::stop() {
  ranks_ = {};
  if (window_ != MPI_WIN_NULL) PMPI_Win_free(&window_);
}

void DeadlockWatch::allow_for(std::size_t bytes) {
  if (!ranks_.empty() && bytes > ranks_[own_].longest_message) ranks_[own_].longest_message = bytes;
}

void DeadlockWatch::wait(const std::string& call, const std::function<bool()>& is_done) {
  Rank unwatched{};
  Rank& own = ranks_.empty() ? unwatched : ranks_[own_];
  std::snprintf(own.call.data(), own.call.size(), "%s", call.c_str());
  ++own.waits;
  while (!is_done()) {
    if (!ranks_.empty() && is_hopeless()) report();
    usleep(100);  // There may be more ranks than cores.
  }
  ++own.waits;
}

// A poll counts only once every other rank has made as many. So a rank that a busy machine holds up
// holds up the count too.
bool DeadlockWatch::is_hopeless() {
  std::uint64_t waits = 0;
  std::uint64_t longest_message = 0;
  for (const Rank& rank : ranks_) {
    const std::uint64_t its = rank.waits;
    if (its % 2 == 0) return false;
    waits += its;
    longest_message = std::max(longest_message, rank.longest_message.load());
  }
  Rank& own = ranks_[own_];
  if (own.polled_in != waits) {
    own.polls = 0;
    own.polled_in = waits;
    quiet_since_ = PMPI_Wtime();
  }
  const auto has_kept_up = [&](const Rank& rank) {
    return rank.polled_in == waits && rank.polls >= own.polls;
  };
  if (std::ranges::all_of(ranks_, has_kept_up)) ++own.polls;
  return own.polls > 500 + longest_message / 1024 && PMPI_Wtime() > quiet_since_ + 1;
}

void DeadlockWatch::report() const {
  constexpr std::size_t most_shown = 8;
  const auto has_work_left = [](const Rank& rank) {
    return std::string_view(rank.call.data()) != "MPI_Finalize";
  };
  if (std::ranges::find_if(ranks_, has_work_left) - ranks_.begin() != own_) {
    sleep(30);  // Another rank tells of it, and then the launcher ends this one.
    _exit(1);
  }
  Diagnosis found{"deadlock", Severity::fault, "Deadlock: every rank waits for another", {}, ""};
  bool some_send = false;
  for (std::size_t i = 0; i < std::min(ranks_.size(), most_shown); ++i) {
    const std::size_t rank = (own_ + i) % ranks_.size();
    const std::string_view call = ranks_[rank].call.data();
    found.witnesses.push_back({fmt::format("rank {} waits in {}", rank, call), {}});
    some_send |= call.starts_with("MPI_Send ") || call.starts_with("MPI_Ssend ");
  }
  found.explanation =
      some_send ? "A send may wait until its receive has been posted, and here it always does. MPI "
                  "often buffers a short message, which hides this until the data grows. Use "
                  "MPI_Sendrecv, or post MPI_Irecv before you send."
                : "A send and a receive meet only if each names the other's rank, with the same "
                  "tag. A collective call, such as MPI_Barrier, must be made by every rank.";
  control::end_process_here(std::move(found));
}

}  // namespace cuda_emulator::mpi
