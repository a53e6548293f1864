// Hosts a program that has a main() of its own: when it ends, this prints what was found.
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

namespace cuda_emulator::report {
namespace {

std::optional<SourceFile> unless_a_library_header(const std::string& path) {
  for (const char* folder : {"/usr/include/", "/include/c++/", "/lib/gcc/", "/emulator/include/"}) {
    if (path.find(folder) != std::string::npos) return std::nullopt;
  }
  std::error_code ignored;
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
  diagnoses.push_back(
      {"leak",
       Severity::suspicion,
       fmt::format("The program ends with {} not released", counted(held.size(), "CUDA resource")),
       {{deed, first.site}},
       ""});
}

int error_status() {
  const char* chosen = std::getenv(error_status_variable);
  return chosen != nullptr ? std::atoi(chosen) : 1;
}

// Returns whether anything went wrong.
bool report(bool reached_its_end) {
  std::vector<Diagnosis> diagnoses = control::take_trace().diagnoses;
  bool has_failed = std::any_of(diagnoses.begin(), diagnoses.end(), [](const Diagnosis& found) {
    return found.severity != Severity::suspicion;
  });
  // After an error a program may have had no chance to tidy up.
  if (reached_its_end && !has_failed) add_leaks(diagnoses);

  std::fflush(nullptr);
  const SourceLines lines("/proc/self/exe", unless_a_library_header);
  for (Diagnosis labelled : diagnoses) {
    labelled.headline = fmt::format("{}: {}", label_of(labelled.severity), labelled.headline);
    std::fputs(fmt::format("\n{}\n", as_text(labelled, lines)).c_str(), stderr);
  }
  const char* json_file = std::getenv(json_variable);
  if (json_file != nullptr &&
      !(std::ofstream(json_file) << as_json(diagnoses, lines) << std::endl)) {
    std::fprintf(stderr, "cannot write %s: %s\n", json_file, std::strerror(errno));
    has_failed = true;
  }
  return has_failed;
}

void report_at_exit(int status, void* /*nothing*/) {
  if (report(status == 0) && status == 0) _exit(error_status());
}

// This runs before the program's static objects are made, so the report follows their end.
[[gnu::constructor]] void start_reporting() {
  control::on_fatal_error([] {
    report(false);
    _exit(std::max(error_status(), 1));
  });
  on_exit(report_at_exit, nullptr);
}

}  // namespace
}  // namespace cuda_emulator::report
