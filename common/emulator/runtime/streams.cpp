#include "emulator/runtime/streams.hpp"

#include <algorithm>
#include <utility>

#include "emulator/text.hpp"

namespace cuda_emulator {
namespace {

constexpr std::uint32_t host_timeline = 0;

void tick(Moment& moment, std::uint32_t timeline) {
  const std::uint32_t next = moment.certain.at(timeline) + 1;
  moment.certain.set(timeline, next);
  moment.possible.set(timeline, next);
}

}  // namespace

void Clock::set(std::uint32_t timeline, std::uint32_t position) {
  if (timeline >= positions_.size()) positions_.resize(timeline + 1);
  positions_[timeline] = position;
}

void Clock::merge(const Clock& other) {
  if (positions_.size() < other.positions_.size()) positions_.resize(other.positions_.size());
  for (std::size_t i = 0; i < other.positions_.size(); ++i) {
    positions_[i] = std::max(positions_[i], other.positions_[i]);
  }
}

bool Clock::covers(const Clock& other) const {
  for (std::uint32_t i = 0; i < other.positions_.size(); ++i) {
    if (at(i) < other.positions_[i]) return false;
  }
  return true;
}

Streams::Streams(int devices) {
  tick(host_, host_timeline);
  const auto add_default = [&](int device, std::string name) {
    const auto timeline = static_cast<std::uint32_t>(streams_.size() + 1);
    return &streams_.emplace_back(
        Stream{timeline, true, false, {}, {}, std::move(name), device, true, true});
  };
  default_streams_.push_back(add_default(0, "the default stream"));
  Stream* per_thread = add_default(0, "the default stream");
  per_thread->is_default = false;
  stream_handles_[cudaStreamPerThread] = per_thread;
  for (int device = 1; device < devices; ++device) {
    default_streams_.push_back(add_default(device, text("the default stream of device ", device)));
  }
}

cudaStream_t Streams::add(Stream stream) {
  // A finished timeline is used again, so that clocks stay short if streams come and go.
  const auto idle = std::find_if(streams_.begin(), streams_.end(), [&](const Stream& old) {
    return old.destroyed && old.is_the_runtimes == stream.is_the_runtimes &&
           has_waited_for(old.end);
  });
  stream.timeline = static_cast<std::uint32_t>(idle - streams_.begin() + 1);
  stream.device = current_device;
  if (stream.name.empty()) {
    // They start at 1, because "stream 0" is what people call the default stream.
    const auto is_the_programs = [](const Stream& other) { return !other.is_the_runtimes; };
    stream.name = text("your stream ", std::count_if(streams_.begin(), idle, is_the_programs) + 1);
  }
  Stream& place = idle == streams_.end() ? streams_.emplace_back() : *idle;
  stream.end = place.end;
  place = std::move(stream);
  auto* const handle = reinterpret_cast<cudaStream_t>(++last_handle_);
  stream_handles_[handle] = &place;
  return handle;
}

cudaStream_t Streams::create_stream(bool blocking, Site site) {
  return add({.blocking = blocking, .end = {}, .site = std::move(site)});
}

cudaStream_t Streams::create_own_stream(std::string name) {
  return add(
      {.blocking = false, .end = {}, .site = {}, .name = std::move(name), .is_the_runtimes = true});
}

cudaEvent_t Streams::create_event(bool timing, Site site) {
  auto* const handle = reinterpret_cast<cudaEvent_t>(++last_handle_);
  events_[handle] = {timing, std::nullopt, std::move(site)};
  return handle;
}

Stream* Streams::find(cudaStream_t handle) {
  if (handle == nullptr || handle == cudaStreamLegacy) return default_streams_[current_device];
  const auto found = stream_handles_.find(handle);
  return found == stream_handles_.end() ? nullptr : found->second;
}

Event* Streams::find(cudaEvent_t handle) {
  const auto found = events_.find(handle);
  return found == events_.end() ? nullptr : &found->second;
}

void Streams::destroy(cudaStream_t handle) {
  stream_handles_.extract(handle).mapped()->destroyed = true;
}

void Streams::destroy(cudaEvent_t handle) { events_.erase(handle); }

void Streams::destroy_all() {
  events_.clear();
  std::erase_if(stream_handles_, [](const auto& entry) {
    Stream& stream = *entry.second;
    return stream.destroyed = !stream.is_the_runtimes && stream.device == current_device;
  });
}

std::vector<Resource> Streams::live() const {
  std::vector<Resource> resources;
  for (const auto& [handle, stream] : stream_handles_) {
    if (!stream->is_the_runtimes) resources.push_back({Space::stream, 0, stream->site});
  }
  for (const auto& [handle, event] : events_) resources.push_back({Space::event, 0, event.site});
  return resources;
}

Moment Streams::end_of(const Stream& stream) const {
  Moment end = stream.end;
  // The default stream waits for every blocking stream, and each of those waits for it.
  if (stream.is_default) {
    for (const Stream& other : streams_) {
      if (other.blocking && other.device == stream.device) end.merge(other.end);
    }
  } else if (stream.blocking) {
    end.merge(default_streams_[stream.device]->end);
  }
  return end;
}

Moment Streams::end_of_all() const {
  Moment end;
  for (const Stream& stream : streams_) {
    if (!stream.is_for_a_message) end.merge(stream.end);
  }
  return end;
}

Moment Streams::end_of_device() const {
  Moment end;
  for (const Stream& stream : streams_) {
    if (stream.device == current_device && !stream.is_for_a_message) end.merge(stream.end);
  }
  return end;
}

bool Streams::would_wait_for_capture(const Stream& stream) const {
  return stream.is_default &&
         std::any_of(streams_.begin(), streams_.end(), [&](const Stream& other) {
           return other.capture.graph != nullptr && other.blocking && other.device == stream.device;
         });
}

bool Streams::is_capturing() const {
  return std::any_of(streams_.begin(), streams_.end(), [](const Stream& stream) {
    return stream.capture.graph != nullptr && stream.device == current_device;
  });
}

void Streams::end_capture(const Graph& graph) {
  for (Stream& stream : streams_) {
    if (stream.capture.graph == &graph) stream.capture = {};
  }
  for (auto& [handle, event] : events_) {
    if (event.capture.graph == &graph) event.capture = {};
  }
}

std::vector<Operation> Streams::pending() const {
  std::vector<Operation> operations;
  operations.reserve(pending_.size());
  for (const Work* work : pending_) operations.push_back(work->operation);
  return operations;
}

const Moment& Streams::advance(Stream& stream) {
  stream.end = end_of(stream);
  stream.end.merge(host_);
  tick(stream.end, stream.timeline);
  tick(host_, host_timeline);
  return stream.end;
}

const Moment& Streams::issue(Stream& stream, Operation operation, std::function<void(Work&)> run) {
  const Moment& moment = advance(stream);
  operation.stream = stream.timeline;
  operation.stream_name = stream.name;
  operation.device = stream.device;
  operation.graph_launch = stream.graph_launch;
  operation.position = moment.certain.at(stream.timeline);
  operation.may_follow = moment.possible.positions();
  operation.waits = std::exchange(host_waits_, {});
  for (Wait& wait : std::exchange(stream.waits, {})) operation.waits.push_back(std::move(wait));
  const auto number = static_cast<std::uint32_t>(first_number_ + work_.size());
  work_.push_back({number, std::move(operation), moment.certain, std::move(run)});
  pending_.push_back(&work_.back());
  return moment;
}

void Streams::maybe_wait_for(const Moment& moment) {
  if (program_ != nullptr && !host_.possible.covers(moment.possible)) {
    host_waits_.push_back({Wait::Kind::by_host, program_->here(), moment.possible.positions()});
  }
  host_.possible.merge(moment.possible);
}

const Moment& Streams::record(Stream& stream) {
  const Moment& moment = advance(stream);
  if (program_ != nullptr && stream.is_default) {
    host_waits_.push_back(
        {Wait::Kind::in_default_stream, program_->here(), moment.possible.positions()});
  }
  return moment;
}

void Streams::make_wait(Stream& stream, const Moment& moment) {
  if (program_ != nullptr)
    stream.waits.push_back({Wait::Kind::for_event, program_->here(), moment.possible.positions()});
  stream.end.merge(moment);
}

void Streams::wait_for(const Moment& moment) {
  maybe_wait_for(moment);
  host_.merge(moment);
  run_until(host_.certain);
}

void Streams::run_until(const Clock& clock) {
  // The order of issue is one of the orders that the streams allow.
  for (Work* work : std::exchange(pending_, {})) {
    if (clock.at(work->operation.stream) < work->operation.position) {
      pending_.push_back(work);
    } else {
      std::exchange(work->run, nullptr)(*work);
    }
  }
  if (program_ == nullptr && pending_.empty()) {
    first_number_ += work_.size();
    work_.clear();
  }
}

std::vector<Operation> Streams::work_between(const Moment& start, const Moment& end) const {
  std::vector<Operation> between;
  for (const Work& work : work_) {
    const Operation& operation = work.operation;
    if (start.certain.at(operation.stream) < operation.position &&
        end.certain.at(operation.stream) >= operation.position) {
      between.push_back(operation);
    }
  }
  return between;
}

std::vector<Operation> Streams::take_operations() {
  std::vector<Operation> operations;
  for (; program_ != nullptr && taken_ < work_.size(); ++taken_)
    operations.push_back(work_[taken_].operation);
  return operations;
}

}  // namespace cuda_emulator
