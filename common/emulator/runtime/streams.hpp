// Streams, events, and the order that they promise. Work is queued, and runs only once the host
// waits for it, which is the latest that a GPU may run it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emulator/runtime/cuda_api.hpp"
#include "emulator/runtime/program.hpp"
#include "emulator/trace.hpp"

namespace cuda_emulator {

// For each timeline, the last position on it that is known to be over. Timeline 0 is the host's.
class Clock {
 public:
  std::uint32_t at(std::uint32_t timeline) const {
    return timeline < positions_.size() ? positions_[timeline] : 0;
  }
  void set(std::uint32_t timeline, std::uint32_t position);
  void merge(const Clock& other);
  bool covers(const Clock& other) const;
  const std::vector<std::uint32_t>& positions() const { return positions_; }

 private:
  std::vector<std::uint32_t> positions_;
};

// A point in the program's work. Where CUDA says that a call "may block", the wait excuses no race
// and still prevents overlap, so there are two clocks.
struct Moment {
  Clock certain;
  Clock possible;

  void merge(const Moment& other) {
    certain.merge(other.certain);
    possible.merge(other.possible);
  }
};

// A piece of work that was recorded, and is issued whenever its graph is launched.
struct Node {
  enum class Kind { kernel, copy, fill, host, child, empty, memory, conditional };

  Kind kind = Kind::empty;
  std::function<cudaError_t(cudaStream_t)> issue;
  std::vector<const Node*> after;
};

struct Graph {
  std::list<Node> nodes;
  std::map<unsigned*, unsigned> defaults{};  // The values that conditions have at each launch.
};

// Where in a graph the next work would go. With no graph, work is not being captured.
struct Capture {
  Graph* graph = nullptr;
  std::vector<const Node*> after;

  cudaError_t record(Node::Kind kind, std::function<cudaError_t(cudaStream_t)> issue) {
    after = {&graph->nodes.emplace_back(Node{kind, std::move(issue), after})};
    return cudaSuccess;
  }
};

struct Stream {
  std::uint32_t timeline = 0;
  bool blocking = true;
  bool destroyed = false;
  Moment end;
  Site site;
  std::string name{};
  int device = 0;
  bool is_default = false;
  bool is_the_runtimes = false;
  int priority = 0;
  Capture capture{};
  std::vector<Wait> waits{};       // For events, since its last operation.
  std::uint32_t graph_launch = 0;  // For a graph's own stream: the launch that is being issued.
  bool is_for_a_message = false;   // No call of CUDA's waits for it.
};

struct Event {
  bool timing = true;
  std::optional<Moment> recorded;
  Site site;
  Capture capture{};
  Site recorded_at{};
};

struct Work {
  std::uint32_t number = 0;
  Operation operation;
  Clock after;
  std::function<void(Work&)> run;
};

// An operation that is neither a kernel nor a copy.
inline Operation other_work(std::string name, Site site) {
  Operation operation;
  operation.kind = OperationKind::fill;
  operation.name = std::move(name);
  operation.site = std::move(site);
  return operation;
}

class Streams {
 public:
  explicit Streams(int devices);

  static inline thread_local int current_device = 0;

  cudaStream_t create_stream(bool blocking, Site site);
  // One that the program never sees. Findings call it `name`.
  cudaStream_t create_own_stream(std::string name);
  cudaEvent_t create_event(bool timing, Site site);
  // Null for a handle that was never created, or has been destroyed.
  Stream* find(cudaStream_t handle);
  Event* find(cudaEvent_t handle);
  void destroy(cudaStream_t handle);
  void destroy(cudaEvent_t handle);
  void destroy_all();
  std::vector<Resource> live() const;

  // Takes the next place in a stream, after everything that CUDA orders before it.
  const Moment& advance(Stream& stream);
  const Moment& record(Stream& stream);  // The same, for an event.
  const Moment& issue(Stream& stream, Operation operation, std::function<void(Work&)> run);
  Moment end_of(const Stream& stream) const;
  Moment end_of_all() const;
  Moment end_of_device() const;

  bool would_wait_for_capture(const Stream& stream) const;
  bool is_capturing() const;
  void end_capture(const Graph& graph);

  void wait_for(const Moment& moment);
  void maybe_wait_for(const Moment& moment);
  void make_wait(Stream& stream, const Moment& moment);
  bool has_pending() const { return !pending_.empty(); }
  std::vector<Operation> pending() const;
  // These two run work early, and the host has not waited for it.
  void run_until(const Clock& clock);
  void run_all() { run_until(end_of_all().certain); }
  bool has_waited_for(const Moment& moment) const { return host_.certain.covers(moment.certain); }
  bool may_have_waited_for(const Moment& moment) const {
    return host_.possible.covers(moment.certain);
  }
  bool may_have_waited_for(const Operation& operation) const {
    return host_.possible.at(operation.stream) >= operation.position;
  }
  const Clock& host_clock() const { return host_.certain; }

  // Finished work is remembered only for diagnosis.
  void remember_work(const Program& program) { program_ = &program; }
  const Work& work(std::uint32_t number) const { return work_[number - first_number_]; }
  std::size_t issued() const { return first_number_ - 1 + work_.size(); }
  std::vector<Operation> work_between(const Moment& start, const Moment& end) const;
  std::vector<Operation> take_operations();

 private:
  cudaStream_t add(Stream stream);

  Moment host_;
  std::deque<Stream> streams_;  // Stream i has timeline i + 1.
  std::map<cudaStream_t, Stream*> stream_handles_;
  std::vector<Stream*> default_streams_;  // By device.
  std::map<cudaEvent_t, Event> events_;
  std::uintptr_t last_handle_ = 0x1000;
  std::deque<Work> work_;
  std::vector<Work*> pending_;
  std::uint32_t first_number_ = 1;
  std::size_t taken_ = 0;
  const Program* program_ = nullptr;  // Only if work is remembered.
  std::vector<Wait> host_waits_;      // Since the last operation.
};

}  // namespace cuda_emulator
