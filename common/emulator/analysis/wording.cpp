// Puts into words what the observers find. It runs once for each cause, so it is kept apart from
// their work on each event, which has to be fast.
#include "emulator/analysis/convergence.hpp"
#include "emulator/analysis/races.hpp"
#include "emulator/analysis/shared_memory.hpp"
#include "emulator/analysis/unwritten_reads.hpp"
#include "emulator/format.hpp"
#include "emulator/runtime/describe.hpp"
#include "emulator/text.hpp"

namespace cuda_emulator {

void Convergence::report(const BlockBarrier& barrier, ThreadId exited) {
  has_reported_barrier_ = true;
  findings_.add({"barrier-skipped",
                 Severity::suspicion,
                 "Some threads never reach a barrier, " + describe(*exited.block),
                 {{describe(barrier.first_waiting) + " waits", {barrier.instruction}},
                  {describe(exited) + " has already left the kernel", {}}},
                 "A thread with no element of its own may still have to load one for the others. "
                 "Let every thread load and reach the barrier, and test the bounds after it."});
}

void Convergence::report(const Shuffle& shuffle) {
  has_reported_shuffle_ = true;
  findings_.add(
      {"shuffle-from-inactive-lane",
       Severity::suspicion,
       "A shuffle reads a lane that takes no part, " + describe(*shuffle.thread.block),
       {{fmt::format("{} reads lane {}", describe(shuffle.thread), shuffle.source_lane),
         {shuffle.instruction}}},
       "That lane has left the kernel or is not in the mask, so the value is undefined."});
}

void SharedMemory::fault_too_much(std::size_t total, std::size_t limit) const {
  findings_.fault(cudaErrorLaunchOutOfResources,
                  {"invalid-launch", "Too much shared memory",
                   "brings the block's total to " + counted(total, "byte"),
                   fmt::format("The limit is {}.", limit)});
}

void UnwrittenReads::report(Kind kind, const Allocation& allocation, std::size_t offset) {
  reported_[kind] = true;
  constexpr std::array<const char*, kinds> causes{"unwritten-read", "unwritten-shared-read",
                                                  "unwritten-host-read"};
  findings_.suspect(
      {causes[kind],
       kind == shared ? "Read of shared memory that no thread wrote"
                      : "Read of memory that nothing wrote",
       "reads " + describe_part(allocation, address_of(allocation.bytes + offset), 1),
       kind == shared
           ? "Shared memory starts out as junk in every block, so each element that is read must "
             "first be stored."
           : "New memory holds junk. It often happens to be zero, so this can seem to work.",
       story_of(allocation)});
}

Witness Races::issuer_of(const Touch& touch, const std::string& object) const {
  const char* verb = touch.is_write ? "writes" : "reads";
  if (!touch.is_host()) {
    const Operation& operation = streams_.work(touch.actor).operation;
    return {fmt::format("{} {} {}", describe(operation), verb, object), operation.site};
  }
  if (touch.instruction < purposes_.size()) {
    return {fmt::format("{} {}", findings_.hosting_process, purposes_[touch.instruction]), {}};
  }
  return {fmt::format("the host {} {}", verb, object), {touch.instruction}};
}

Diagnosis Races::race_in_launch(bool shared, const std::string& object, const Touch& earlier,
                                const Touch& later) const {
  const Operation& kernel = block_.launch->work.operation;
  const auto witness = [&](const Touch& touch, const std::string& what) -> Witness {
    const std::string block = " of block " + coordinates(touch.thread / block_.size, kernel.grid);
    return {fmt::format("thread {}{} {} {}", coordinates(touch.thread % block_.size, kernel.block),
                        shared ? "" : block, touch.is_write ? "writes" : "reads", what),
            {touch.instruction}};
  };
  const std::vector<Witness> both{witness(earlier, object), witness(later, "it")};
  if (!shared) {
    return {"global-memory-race", Severity::error, "Race in global memory, kernel " + kernel.name,
            both,
            "Threads run in any order, and __syncthreads() orders only those of one block. Give "
            "each value one writer, and leave what one launch writes for the next launch to read."};
  }
  std::string explanation =
      "No barrier lies between the two, so either may come first. On a GPU this often works, and "
      "sometimes does not.";
  if (phase_ > 0) {
    explanation +=
        " The kernel does have a barrier. Is it between these two, and outside any loop that "
        "some threads run more often than others?";
  }
  return {"shared-memory-race", Severity::error, "Race in shared memory, " + describe(block_), both,
          explanation};
}

// Between operations it is the launch that is out of order, not a line inside the kernel.
Diagnosis Races::race_of(Kind kind, const Allocation& allocation, const Touch& earlier,
                         const Touch& later) const {
  const std::string object = allocation.name.empty() ? "a byte" : allocation.name;
  if (kind == between_streams) {
    return {
        "stream-race",
        Severity::error,
        "Race between two streams",
        {issuer_of(earlier, object), issuer_of(later, "it")},
        "Nothing orders the two: work in different streams may run in any order unless an "
        "event ties it together. On a GPU short work tends to run as issued, which hides this. "
        "If your events are right, check the ranges: one of the two may cover the wrong bytes."};
  }
  if (kind != with_host) return race_in_launch(kind == in_shared, object, earlier, later);
  return {"host-race",
          Severity::error,
          "The host uses memory that queued work also uses",
          {issuer_of(earlier.is_host() ? later : earlier, object),
           issuer_of(earlier.is_host() ? earlier : later, "it")},
          "Launches and asynchronous copies return before they have run, and the host has not "
          "waited for this one. Synchronise with its stream, or with the device, first."};
}

}  // namespace cuda_emulator
