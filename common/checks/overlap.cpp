// Which copies and kernels are free to run at the same time.
#include <algorithm>

#include "checks/budgets.hpp"
#include "checks/mistake.hpp"

namespace life::checks {
namespace {

constexpr double least_overlap = 0.25;
constexpr std::uint32_t default_stream = 1;

const char* name_of(OperationKind kind) {
  if (kind == OperationKind::upload) return "uploads";
  return kind == OperationKind::kernel ? "kernels" : "downloads";
}

// The share of one kind's bytes that is free to run beside some work of the other kind.
double overlap(const std::vector<Operation>& step, OperationKind kind, OperationKind other) {
  double total = 0;
  double free = 0;
  for (const Operation& operation : step) {
    if (operation.kind != kind) continue;
    const auto bytes = static_cast<double>(operation.bytes + operation.counts.global_bytes_stored);
    total += bytes;
    const auto runs_beside = [&](const Operation& candidate) {
      return candidate.kind == other && candidate.free_to_overlap(operation);
    };
    if (std::any_of(step.begin(), step.end(), runs_beside)) free += bytes;
  }
  return total == 0 ? 0 : free / total;
}

[[noreturn]] void explain_missing_overlap(const std::vector<Operation>& step,
                                          const std::string& headline) {
  for (const Operation& operation : step) {
    if (!operation.pageable) continue;
    throw Mistake("pageable-async-copy", headline,
                  "A copy of pageable memory may hold up the host until it is done, whatever its "
                  "name says. Only pinned memory is copied in the background.",
                  {{operation.name + " uses pageable memory", operation.site}});
  }
  for (const Operation& operation : step) {
    if (operation.stream != default_stream) continue;
    throw Mistake(
        "default-stream", headline,
        "Work in the default stream waits for all other streams, and they wait for it. "
        "Give every copy and launch its stream: a launch takes it as the fourth argument.",
        {{operation.name + " is in the default stream", operation.site}});
  }
  throw Mistake("no-overlap", headline,
                "Something puts them in a row: a wait on the host inside the loop over strips, an "
                "event that is recorded later than it need be or without its stream, or too few "
                "strips or buffers. Queue "
                "every strip first, and wait once at the end.");
}

}  // namespace

void overlaps_copies_and_kernels(const std::vector<Operation>& operations) {
  for (const auto& [one, other] : {std::pair{OperationKind::upload, OperationKind::kernel},
                                   std::pair{OperationKind::kernel, OperationKind::download},
                                   std::pair{OperationKind::upload, OperationKind::download}}) {
    const double share = std::min(overlap(operations, one, other), overlap(operations, other, one));
    if (share >= least_overlap) continue;
    explain_missing_overlap(operations,
                            text(static_cast<int>(100 * share), "% of the ", name_of(one), " and ",
                                 name_of(other), " are free to overlap each other; 25% must be"));
  }
}

}  // namespace life::checks
