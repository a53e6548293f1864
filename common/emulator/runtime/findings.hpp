// Collects diagnoses, and stops the device or the process when one is fatal.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/runtime/cuda_api.hpp"
#include "emulator/runtime/events.hpp"
#include "emulator/runtime/executor.hpp"
#include "emulator/trace.hpp"

namespace cuda_emulator {

// A diagnosis of what the running code is doing now. Findings adds who that is, and where.
struct Incident {
  const char* cause;
  std::string headline;
  std::string deed;  // Completes "thread 3 ...".
  std::string explanation{};
  std::vector<Witness> others{};
  bool by_hosting_process = false;
  std::optional<ThreadId> thread{};  // If it is not simply the one that is running.
  Scene scene{};
};

class Findings {
 public:
  void connect(Executor& executor, Observer& observer);

  // Only the first diagnosis of each cause is kept, so ask before spending time on the words.
  bool is_new(std::string_view cause) const;
  void add(Diagnosis diagnosis);
  std::vector<Diagnosis> take();

  // For what may or may not matter.
  void suspect(Incident incident);
  // Stops whoever is running: a kernel's thread and with it the device, or the whole process.
  [[noreturn]] void fault(cudaError_t error, Incident incident);
  // The device stops for good, and every later call returns `error`.
  void stop_device(cudaError_t error, Diagnosis diagnosis);
  [[noreturn]] void end_process(Incident incident);
  [[noreturn]] void end_process(Diagnosis diagnosis);

  cudaError_t device_error() const { return device_error_; }
  bool device_works() const { return device_error_ == cudaSuccess; }

  std::string hosting_process = "the runtime";
  std::function<void()> last_words;
  std::function<void()> on_error;  // For a host that reports each as it is found.
  bool reports_notes_at_once = false;

 private:
  Diagnosis diagnose(Incident incident, Severity severity) const;

  Executor* executor_ = nullptr;
  Observer* observer_ = nullptr;
  std::vector<std::string> causes_;
  std::vector<Diagnosis> diagnoses_;
  cudaError_t device_error_ = cudaSuccess;
};

}  // namespace cuda_emulator
