// Hosts a program that has a main() of its own: prints each error when it is found, and
// the notes at the end.
#include "emulator/report/reporter.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "emulator/control.hpp"
#include "emulator/format.hpp"
#include "emulator/report/json.hpp"
#include "emulator/report/layout.hpp"
#include "emulator/report/settings.hpp"
#include "emulator/text.hpp"

// A debugger stops here.
extern "C" [[gnu::noinline]] void cuda_emulator_finding_shown() { asm volatile(""); }

namespace cuda_emulator::report {
namespace {

std::optional<SourceFile> unless_a_library_header(const std::string& path) {
  for (const char* folder : {"/usr/include/", "/include/c++/", "/lib/gcc/", "/emulator/include/"}) {
    if (path.find(folder) != std::string::npos) return std::nullopt;
  }
  std::error_code ignored;
  const char* toolkit = std::getenv(toolkit_variable);
  if (toolkit != nullptr &&
      std::filesystem::weakly_canonical(path, ignored).string().starts_with(toolkit))
    return std::nullopt;
  if (path.find("tmpxft_") != std::string::npos || path.ends_with(".stub.c"))
    return std::nullopt;  // nvcc's own.
  const std::string nearby = std::filesystem::proximate(path, ignored);
  return SourceFile{nearby.empty() || nearby.starts_with("..") ? path : nearby, path};
}

void add_leaks(std::vector<Diagnosis>& diagnoses) {
  std::vector<Resource> held = control::live_resources();
  std::erase_if(held, [](const Resource& resource) { return resource.space == Space::heap; });
  if (held.empty()) return;
  const Resource& first = held.front();
  std::string deed = fmt::format("an allocation of {} is made", counted(first.bytes, "byte"));
  if (first.space == Space::stream) deed = "a stream is created";
  if (first.space == Space::event) deed = "an event is created";
  if (first.space == Space::graph) deed = "a graph is created";
  diagnoses.push_back(
      {"leak",
       Severity::suspicion,
       fmt::format("The program ends with {} not released", counted(held.size(), "CUDA resource")),
       {{deed, first.site}},
       ""});
}

void add_unnoticed_failure(std::vector<Diagnosis>& diagnoses) {
  const std::optional<Site> launch = control::unnoticed_failure();
  if (!launch) return;
  diagnoses.push_back({"unchecked-error",
                       Severity::suspicion,
                       "The program never learns that a launch failed",
                       {{"launched", *launch}},
                       "A launch returns nothing. Call cudaGetLastError() after it, and stop if "
                       "that is not cudaSuccess."});
}

int error_status() {
  const char* chosen = std::getenv(error_status_variable);
  return chosen != nullptr ? std::atoi(chosen) : 1;
}

bool is_debugged() { return std::getenv(debugger_variable) != nullptr; }

bool is_traced() { return std::getenv(trace_variable) != nullptr; }

int experiment(const char* variable) {
  const char* chosen = std::getenv(variable);
  return chosen != nullptr ? std::atoi(chosen) : -1;
}

bool is_error(const Diagnosis& found) { return found.severity != Severity::suspicion; }

class Reporter {
 public:
  void show_new_findings() {
    for (Diagnosis& found : control::take_diagnoses()) findings_.push_back(std::move(found));
    std::fflush(nullptr);
    for (; shown_ < findings_.size() && !is_traced(); ++shown_) {
      Diagnosis labelled = findings_[shown_];
      // It is mostly a struct's padding, and would be taken for the reason of a stop.
      if (is_debugged() && labelled.cause == "unwritten-host-read") continue;
      if (const char* rank = std::getenv(rank_variable)) {
        labelled.headline = fmt::format("rank {}: {}", rank, labelled.headline);
      }
      labelled.headline = fmt::format("{}: {}", label_of(labelled.severity), labelled.headline);
      std::fputs(fmt::format("\n{}\n", as_text(labelled, lines())).c_str(), stderr);
    }
  }

  // Returns whether anything went wrong.
  bool finish(bool reached_its_end) {
    if (reached_its_end) run_what_is_left();
    const Trace trace = control::take_trace();
    findings_.insert(findings_.end(), trace.diagnoses.begin(), trace.diagnoses.end());
    bool has_failed = std::any_of(findings_.begin(), findings_.end(), is_error);
    // After an error a program may have had no chance to tidy up.
    if (reached_its_end && !has_failed) add_leaks(findings_);
    if (reached_its_end) add_unnoticed_failure(findings_);
    if (trace.gave_a_time)
      findings_.push_back(
          {"no-real-times",
           Severity::suspicion,
           "The GPU's times are placeholders",
           {},
           "The emulator knows the order of a GPU's work, and not how long it takes."});
    show_new_findings();
    const char* json_file = std::getenv(json_variable);
    if (json_file != nullptr && !(std::ofstream(json_file) << document() << std::endl)) {
      std::fprintf(stderr, "cannot write %s: %s\n", json_file, std::strerror(errno));
      has_failed = true;
    }
    if (is_traced()) show_trace(trace);
    if (epilogue) epilogue(trace, findings_, lines());
    return has_failed;
  }

  Epilogue epilogue;

 private:
  std::string document() {
    return text_of({{"format", 1}, {"findings", as_json(findings_, lines())}}, 2);
  }

  void show_trace(const Trace& trace) {
    nlohmann::json all{{"findings", nlohmann::json::array()},
                       {"operations", nlohmann::json::array()},
                       {"rank", std::max(experiment(rank_variable), 0)},
                       {"peak_device_bytes", trace.peak_device_bytes},
                       {"failure_injected", trace.failure_injected}};
    for (const Diagnosis& found : findings_) {
      all["findings"].emplace_back(as_json(found, lines()))["text"] = as_text(found, lines());
    }
    for (const Operation& one : trace.operations) all["operations"].push_back(as_json(one));
    std::fputs(fmt::format("\ncuda-emulator-trace: {}\n", text_of(all)).c_str(), stderr);
  }

  // A GPU would have begun it, and the host may have used its results too early.
  void run_what_is_left() {
    const std::vector<Operation> left = control::pending_work();
    const auto kernel = std::find_if(left.begin(), left.end(), [](const Operation& one) {
      return one.kind == OperationKind::kernel;
    });
    if (kernel != left.end()) {
      std::fflush(nullptr);
      control::silence_kernels();
    }
    control::run_pending_work();
    if (kernel == left.end() || std::any_of(findings_.begin(), findings_.end(), is_error)) return;
    findings_.push_back(
        {"never-waited-for",
         Severity::suspicion,
         fmt::format("The program ends without waiting for kernel {}", kernel->name),
         {{"launched", kernel->site}},
         "A launch returns at once. What the kernel prints appears only when the host waits for "
         "it, as cudaDeviceSynchronize() does."});
  }

  // Reading them takes a while, and most runs need none.
  const SourceLines& lines() {
    if (!lines_)
      lines_.emplace("/proc/self/exe", unless_a_library_header, control::places_of_device_code);
    return *lines_;
  }

  std::vector<Diagnosis> findings_;
  std::size_t shown_ = 0;
  std::optional<SourceLines> lines_;
};

Reporter& the_reporter() {
  static auto* const reporter = new Reporter;
  return *reporter;
}

// This runs before the program's static objects are made, so the report follows their end.
[[gnu::constructor]] void start_reporting() {
  control::set_options({.count_sectors = is_traced(),
                        .nan_new_memory = experiment(nan_new_memory_variable) > 0,
                        .kernels_to_run = experiment(kernels_to_run_variable),
                        .failing_allocation = experiment(failing_allocation_variable),
                        .failing_launch = experiment(failing_launch_variable),
                        .count = is_traced(),
                        .doubt_fills = true});
  if (const char* steps = std::getenv(max_steps_variable))
    control::allow_steps(std::strtoull(steps, nullptr, 10));
  control::on_error(
      [] {
        the_reporter().show_new_findings();
        cuda_emulator_finding_shown();
      },
      is_debugged());
  control::on_fatal_error([] {
    the_reporter().finish(false);
    _exit(std::max(error_status(), 1));
  });
  on_exit(
      [](int status, void* /*nothing*/) {
        if (the_reporter().finish(status == 0) && status == 0) _exit(error_status());
      },
      nullptr);
}

}  // namespace

void set_epilogue(Epilogue epilogue) { the_reporter().epilogue = std::move(epilogue); }

}  // namespace cuda_emulator::report
