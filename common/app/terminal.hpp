// What `life` shows on standard error: problems, warnings and a progress bar.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace life::app {

// With nothing in it that a terminal would obey.
std::string on_one_line(std::string_view message);

// One line, "life: ...", whatever characters a file's name has put in the message.
void print_problem(std::string_view message);
void print_warning(std::string_view message);

// "0.42 ms", "3.1 s"
std::string duration_text(std::chrono::duration<double> time);

// Says what is going on, once that has lasted long enough to wait for: on one line of a terminal,
// and on a new line now and then in a log. It keeps its own time, so one long step shows too.
class StatusLine {
 public:
  explicit StatusLine(bool is_shown = true);

  void set(std::string doing);
  // With a bar, on a terminal.
  void set_generation(std::int64_t generation, std::int64_t generations);

 private:
  using Clock = std::chrono::steady_clock;

  void keep_showing(const std::stop_token& stop);

  const bool on_terminal_;
  const Clock::time_point started_ = Clock::now();
  std::mutex mutex_;
  std::string doing_;
  std::jthread clock_;  // Last, so that it stops before the rest is destroyed.
};

}  // namespace life::app
