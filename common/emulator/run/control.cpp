#include "emulator/control.hpp"

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "emulator/format.hpp"
#include "emulator/run/signals.hpp"
#include "emulator/runtime/runtime.hpp"

namespace cuda_emulator::control {
namespace {

void on_crash(int signal) {
  const char* explanation = "It used a bad pointer or index, or its recursion never ends.";
  if (signal == SIGFPE) explanation = "It divided an integer by zero.";
  if (signal == SIGABRT) explanation = "It called abort(), or threw where no exception may pass.";
  current_runtime().findings.end_process(
      Incident{signal == SIGABRT ? "aborted" : "crash",
               fmt::format("The program crashes: {}", strsignal(signal)), "stops", explanation});
}

}  // namespace

bool is_instrumented() { return current_runtime().is_diagnosing(); }

void set_options(const Options& options) { current_runtime().set_options(options); }

void on_fatal_error(std::function<void()> last_words) {
  current_runtime().findings.last_words = std::move(last_words);
  // The handlers need a stack of their own, since the program may have used up the usual one.
  static std::array<char, 1 << 20> memory;
  const stack_t stack{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
    handle(signal, on_crash, SA_RESETHAND);
  }
  if (is_instrumented()) watch_for_idle_loops();
}

void on_error(std::function<void()> report, bool notes_too) {
  current_runtime().findings.reports_notes_at_once = notes_too;
  current_runtime().findings.on_error = std::move(report);
}

std::vector<Diagnosis> take_diagnoses() { return current_runtime().findings.take(); }

std::vector<Operation> pending_work() { return current_runtime().streams.pending(); }

std::optional<Site> unnoticed_failure() { return current_runtime().unnoticed_failure; }

bool has_pending_work() { return current_runtime().streams.has_pending(); }

void run_pending_work() {
  Runtime& runtime = current_runtime();
  const std::lock_guard held(runtime.lock);
  runtime.observer().on_stores_done();
  runtime.streams.run_all();
}

Trace take_trace() { return current_runtime().take_trace(); }

std::vector<Resource> live_resources() { return current_runtime().live_resources(); }

void name_hosting_process(const char* name) { current_runtime().findings.hosting_process = name; }

void host_access(const void* address, std::size_t bytes, bool is_write, const char* purpose) {
  current_runtime().memory.announce_for(purpose, address, bytes, is_write ? Use::write : Use::read);
}

bool is_unwritten(const void* address) {
  return current_runtime().allocations.is_unwritten(address);
}

std::uint64_t allocation_number(const void* address) {
  const Allocation* allocation = current_runtime().allocations.find(address);
  return allocation != nullptr ? allocation->number : 0;
}

}  // namespace cuda_emulator::control
