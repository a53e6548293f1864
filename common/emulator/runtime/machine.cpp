#include "emulator/runtime/machine.hpp"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "emulated/runtime_api.h"
#include "emulator/text.hpp"

namespace cuda_emulator {

Machine& machine = *new Machine;

void Machine::diagnose(Diagnosis diagnosis) {
  if (causes_.insert(diagnosis.cause).second) trace.diagnoses.push_back(std::move(diagnosis));
}

cudaError_t Machine::refuse(cudaError_t error, const char* cause, std::string_view call,
                            std::string explanation, const Site& site) {
  if (is_new(cause)) {
    diagnose({cause,
              Severity::error,
              text(call, " fails with ", cudaGetErrorName(error)),
              {{"called", site.empty() ? program.here() : site}},
              std::move(explanation)});
  }
  return last_error = error;
}

void Machine::device_fault(cudaError_t error, Diagnosis diagnosis) {
  diagnose(std::move(diagnosis));
  sticky_error = error;
}

Diagnosis Machine::describe_here(const char* cause, Severity severity, const std::string& headline,
                                 const std::string& deed, std::string explanation,
                                 std::vector<Witness> others) const {
  const Thread* thread = grid.thread();
  const std::string who = thread != nullptr ? grid.describe_thread(*thread) : monitor.host_name();
  others.insert(others.begin(), {text(who, " ", deed), program.here()});
  return {cause, severity,
          thread != nullptr ? text(headline, ", ", grid.describe_block()) : headline,
          std::move(others), std::move(explanation)};
}

void Machine::fault_here(cudaError_t error, const char* cause, const std::string& headline,
                         const std::string& deed, std::string explanation,
                         std::vector<Witness> others) {
  monitor.settle();
  Diagnosis diagnosis = describe_here(cause, Severity::fault, headline, deed,
                                      std::move(explanation), std::move(others));
  if (grid.thread() == nullptr) end_process(std::move(diagnosis));
  device_fault(error, std::move(diagnosis));
  grid.abandon();
}

void Machine::suspect_here(const char* cause, const std::string& headline, const std::string& deed,
                           std::string explanation, std::vector<Witness> others) {
  diagnose(describe_here(cause, Severity::suspicion, headline, deed, std::move(explanation),
                         std::move(others)));
}

void Machine::out_of_steps() {
  end_process(describe_here("endless-loop", Severity::fault, "This code does not end",
                            "is still running",
                            "It has run far more steps than the task needs. Check that each "
                            "loop's counter moves towards its limit."));
}

void Machine::end_process(Diagnosis diagnosis) {
  if (!last_words) std::fprintf(stderr, "%s\n", diagnosis.headline.c_str());
  diagnose(std::move(diagnosis));
  if (last_words) last_words();
  _exit(1);
}

Thread& Machine::kernel_thread(const char* what) {
  if (grid.thread() == nullptr) {
    fault_here(cudaErrorLaunchFailure, "device-function-on-host",
               text(what, " is used outside a kernel"), "calls it", "Only device code may use it.");
  }
  return *grid.thread();
}

}  // namespace cuda_emulator
