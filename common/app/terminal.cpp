#include "app/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <utility>

#include "emulator/format.hpp"

namespace life::app {
namespace {

using namespace std::chrono_literals;

constexpr const char* clear_line = "\r\033[K";

std::atomic<bool> status_is_drawn = false;

std::size_t terminal_columns() {
  constexpr std::size_t usual = 80;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : usual;
}

}  // namespace

std::string on_one_line(std::string_view message) {
  std::string line(message);
  const auto is_control = [](unsigned char symbol) { return symbol < ' ' || symbol == '\x7F'; };
  std::replace_if(line.begin(), line.end(), is_control, '?');
  return line;
}

void print_problem(std::string_view message) {
  const char* over_status = status_is_drawn ? clear_line : "";
  std::fprintf(stderr, "%slife: %s\n", over_status, on_one_line(message).c_str());
}

void print_warning(std::string_view message) { print_problem("warning: " + std::string(message)); }

std::string duration_text(std::chrono::duration<double> time) {
  const bool in_seconds = time >= 1s;
  const double number = time.count() * (in_seconds ? 1 : 1000);
  // Three significant digits, down to a tenth of a microsecond.
  const int decimals =
      std::clamp(2 - static_cast<int>(std::floor(std::log10(number + 1e-9))), 0, 4);
  return fmt::format("{:.{}f} {}", number, decimals, in_seconds ? "s" : "ms");
}

StatusLine::StatusLine(bool is_shown)
    : on_terminal_(isatty(STDERR_FILENO) != 0),
      clock_([this, is_shown](const std::stop_token& stop) {
        if (is_shown) keep_showing(stop);
      }) {}

void StatusLine::set(std::string doing) {
  const std::lock_guard lock(mutex_);
  doing_ = std::move(doing);
}

void StatusLine::set_generation(std::int64_t generation, std::int64_t generations) {
  constexpr std::size_t bar_length = 24;
  std::string line = fmt::format("generation {} of {}", generation, generations);
  const double done =
      generation == 0 ? 0 : static_cast<double>(generation) / static_cast<double>(generations);
  if (done > 0) {
    const double spent = std::chrono::duration<double>(Clock::now() - started_).count();
    line += fmt::format(", {:.0f} s left", std::ceil(spent * (1 / done - 1)));
  }
  const auto filled = static_cast<std::size_t>(done * bar_length);
  const std::string bar = std::string(filled, '#') + std::string(bar_length - filled, '.');
  set(on_terminal_ ? "[" + bar + "] " + line : line);
}

void StatusLine::keep_showing(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  const std::chrono::milliseconds interval = on_terminal_ ? 200ms : 10s;
  while (!stopped.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    const auto spent = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - started_);
    std::string line = fmt::format("{} ({} s so far)", on_one_line(doing_), spent.count());
    if (on_terminal_) {
      line.resize(
          std::min(line.size(), terminal_columns() - 1));  // A wrapped one cannot be redrawn.
      std::fprintf(stderr, "%s%s", clear_line, line.c_str());
      status_is_drawn = true;
    } else {
      std::fprintf(stderr, "%s\n", line.c_str());
    }
  }
  if (status_is_drawn.exchange(false)) std::fputs(clear_line, stderr);
}

}  // namespace life::app
