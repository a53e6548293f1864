// Puts a race into words.
#include "emulator/runtime/machine.hpp"
#include "emulator/runtime/memory_rules.hpp"
#include "emulator/text.hpp"

namespace cuda_emulator {
namespace {

const char* cause_of_race(const Allocation& allocation, const Access& earlier,
                          const Access& later) {
  if (allocation.space == Space::shared) return "shared-memory-race";
  if (earlier.is_host() || later.is_host()) return "host-race";
  return earlier.actor == later.actor ? "global-memory-race" : "stream-race";
}

}  // namespace

void Monitor::report_race(const Allocation& allocation, const Access& earlier,
                          const Access& later) const {
  const char* cause = cause_of_race(allocation, earlier, later);
  if (!machine.is_new(cause)) return;
  const std::string object = allocation.name.empty() ? "a byte" : allocation.name;
  Diagnosis race{cause, Severity::error, {}, {}, {}};

  if (earlier.actor == later.actor) {
    const bool shared = allocation.space == Space::shared;
    race.headline = shared ? "Race in shared memory, " + machine.grid.describe_block()
                           : "Race in global memory, kernel " + machine.grid.work().operation.name;
    race.witnesses = {witness(earlier, object, !shared), witness(later, "it", !shared)};
    race.explanation =
        shared ? "No barrier lies between the two, so either may come first. On a GPU this often "
                 "works, and sometimes does not."
               : "Threads run in any order, and __syncthreads() orders only those of one block. "
                 "Give each value one writer, and leave what one launch writes for the next "
                 "launch to read.";
    if (shared && machine.grid.work().operation.counts.barriers > 0) {
      race.explanation +=
          " The kernel does have a barrier. Is it between these two, and outside any loop that "
          "some threads run more often than others?";
    }
    return machine.diagnose(race);
  }

  // Between operations it is the launch that is out of order, not a line inside the kernel.
  const auto as_issued = [&](const Access& access, const std::string& what) -> Witness {
    if (access.is_host()) return witness(access, what, false);
    const Operation& operation = machine.streams.work(access.actor).operation;
    return {text(describe(operation), access.is_write ? " writes " : " reads ", what),
            operation.site};
  };
  if (earlier.is_host() || later.is_host()) {
    race.headline = "The host uses memory that queued work also uses";
    race.witnesses = {as_issued(earlier.is_host() ? later : earlier, object),
                      as_issued(earlier.is_host() ? earlier : later, "it")};
    race.explanation =
        "Launches and asynchronous copies return before they have run, and the host has not waited "
        "for this one. Synchronise with its stream, or with the device, first.";
  } else {
    race.headline = "Race between two streams";
    race.witnesses = {as_issued(earlier, object), as_issued(later, "it")};
    race.explanation =
        "Nothing orders the two: work in different streams may run in any order unless an event "
        "ties it together. On a GPU short work tends to run as issued, which hides this. If "
        "your events are right, check the ranges: one of the two may cover the wrong bytes.";
  }
  machine.diagnose(race);
}

}  // namespace cuda_emulator
