// A lesson's process, as the course sees it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "life/board.hpp"
#include "worker/channel.hpp"
#include "worker/protocol.hpp"

namespace life::worker {

class Worker {
 public:
  struct Settings {
    bool shows_output = false;  // Otherwise the end of it is kept, for output().
    std::optional<std::chrono::seconds> time_limit{};  // For each request.
    std::stop_token stop{};  // Lets another thread run the time out at once.
  };

  // The process dies with the thread that starts it. `command` may put a wrapper before the worker.
  Worker(const std::vector<std::string>& command, Settings settings);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // Whatever happens to the lesson comes back as the reply's outcome. After any but `done` the
  // worker is of no more use.
  Reply ask(const Request& request);
  // These two send the whole board, unless the request names `rows`.
  Reply load(Request request, const Board& board);
  // `unwritten` is filled in only if the reply says that there are such cells.
  Reply store(Request request, Board& board, Board& unwritten);
  // `counts` must have one element for each cell.
  Reply heat_map(Request request, std::vector<std::uint8_t>& counts);

  // Lets the process end by itself, so that a wrapper can write its report.
  void finish();
  const std::string& output() const { return output_; }
  // The start of what it has printed so far, and how many lines that is in all.
  struct Printed {
    std::string start;
    std::uint64_t lines = 0;
  };
  const Printed& printed();

 private:
  class Descriptor {
   public:
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { reset(); }
    int get() const { return descriptor_; }
    void reset(int descriptor = -1);

   private:
    int descriptor_ = -1;
  };

  template <typename Exchange>
  Reply guarded(Exchange exchange);
  void wait_for_socket(short events);
  bool read_output();
  int reap(bool kill_first);
  Reply ending_of(int status) const;

  Settings settings_;
  pid_t process_ = 0;
  bool has_started_ = false;
  bool was_killed_here_ = false;
  Descriptor socket_;
  Descriptor output_pipe_;
  std::string output_;
  Printed printed_;
  std::chrono::steady_clock::time_point asked_at_;
};

// One line on why a request failed, for programs that do not look into the trace.
std::string describe_failure(const Reply& reply);

}  // namespace life::worker
