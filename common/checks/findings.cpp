#include "checks/findings.hpp"

#include <algorithm>
#include <vector>

#include "checks/mistake.hpp"

namespace life::checks {
namespace {

using cuda_emulator::Diagnosis;
using cuda_emulator::Severity;
using cuda_emulator::Trace;

template <typename Item>
void append(std::vector<Item>& all, const std::vector<Item>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

void extend(Trace& trace, const Trace& latest) {
  append(trace.diagnoses, latest.diagnoses);
  append(trace.operations, latest.operations);
  append(trace.acquired, latest.acquired);
  append(trace.paths, latest.paths);
  append(trace.timed, latest.timed);
  trace.timed_copies += latest.timed_copies;
  trace.failure_injected |= latest.failure_injected;
  trace.peak_device_bytes = std::max(trace.peak_device_bytes, latest.peak_device_bytes);
  trace.upload_digest ^= latest.upload_digest;
}

const Diagnosis* find_cause(const Trace& trace, std::string_view cause) {
  for (const Diagnosis& diagnosis : trace.diagnoses) {
    if (diagnosis.cause == cause) return &diagnosis;
  }
  return nullptr;
}

void require_no_errors(const Trace& trace) {
  const Diagnosis* race = nullptr;
  for (const Diagnosis& diagnosis : trace.diagnoses) {
    if (diagnosis.severity == Severity::suspicion) continue;
    // A stray index first tramples on a neighbour, and only later leaves the allocation. So a race
    // is the cause only if nothing worse follows.
    if (diagnosis.cause.ends_with("-race")) {
      if (race == nullptr) race = &diagnosis;
      continue;
    }
    // A fault far from any allocation names no array, but the index that led there does.
    const bool is_far_off = diagnosis.cause == "crash" || diagnosis.cause == "stray-address";
    const Diagnosis* overrun = is_far_off ? find_cause(trace, "index-outside-array") : nullptr;
    throw Mistake(overrun != nullptr ? *overrun : diagnosis);
  }
  if (race != nullptr) throw Mistake(*race);
}

}  // namespace life::checks
