#include "emulator/runtime/streams.hpp"

#include <algorithm>
#include <utility>

namespace cuda_emulator {
namespace {

constexpr std::uint32_t host_timeline = 0;
constexpr std::uint32_t default_timeline = 1;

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

Streams::Streams() {
  tick(host_, host_timeline);
  Stream& legacy = streams_.emplace_back();
  legacy.timeline = default_timeline;
  Stream& per_thread = streams_.emplace_back();
  per_thread.timeline = default_timeline + 1;
  stream_handles_ = {
      {nullptr, &legacy}, {cudaStreamLegacy, &legacy}, {cudaStreamPerThread, &per_thread}};
}

cudaStream_t Streams::create_stream(bool blocking, Site site) {
  // A finished timeline is used again, so that clocks stay short if streams come and go.
  const auto idle = std::find_if(streams_.begin(), streams_.end(), [&](const Stream& stream) {
    return stream.destroyed && has_waited_for(stream.end);
  });
  const auto index = static_cast<std::uint32_t>(idle - streams_.begin());
  Stream& stream = idle == streams_.end() ? streams_.emplace_back() : *idle;
  stream = {index + 1, blocking, false, stream.end, std::move(site)};
  auto* const handle = reinterpret_cast<cudaStream_t>(++last_handle_);
  stream_handles_[handle] = &stream;
  return handle;
}

cudaEvent_t Streams::create_event(bool timing, Site site) {
  auto* const handle = reinterpret_cast<cudaEvent_t>(++last_handle_);
  events_[handle] = {timing, std::nullopt, std::move(site)};
  return handle;
}

Stream* Streams::find(cudaStream_t handle) {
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
  while (stream_handles_.rbegin()->first != cudaStreamPerThread) {
    destroy(stream_handles_.rbegin()->first);
  }
}

std::vector<Resource> Streams::live() const {
  std::vector<Resource> resources;
  for (auto entry = stream_handles_.upper_bound(cudaStreamPerThread);
       entry != stream_handles_.end(); ++entry) {
    resources.push_back({Space::stream, 0, entry->second->site});
  }
  for (const auto& [handle, event] : events_) resources.push_back({Space::event, 0, event.site});
  return resources;
}

Moment Streams::end_of(const Stream& stream) const {
  Moment end = stream.end;
  // The default stream waits for every blocking stream, and each of those waits for it.
  if (stream.timeline == default_timeline) {
    for (const Stream& other : streams_) {
      if (other.blocking) end.merge(other.end);
    }
  } else if (stream.blocking) {
    end.merge(streams_.front().end);
  }
  return end;
}

Moment Streams::end_of_all() const {
  Moment end;
  for (const Stream& stream : streams_) end.merge(stream.end);
  return end;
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
  operation.position = moment.certain.at(stream.timeline);
  operation.may_follow = moment.possible.positions();
  const auto number = static_cast<std::uint32_t>(first_number_ + work_.size());
  work_.push_back({number, std::move(operation), moment.certain, std::move(run)});
  pending_.push_back(&work_.back());
  return moment;
}

void Streams::wait_for(const Moment& moment) {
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
  if (!remember_ && pending_.empty()) {
    first_number_ += work_.size();
    work_.clear();
  }
}

std::uint32_t Streams::copies_between(const Moment& start, const Moment& end) const {
  return std::count_if(work_.begin(), work_.end(), [&](const Work& work) {
    const Operation& operation = work.operation;
    const bool is_transfer =
        operation.kind == OperationKind::upload || operation.kind == OperationKind::download;
    return is_transfer && start.certain.at(operation.stream) < operation.position &&
           end.certain.at(operation.stream) >= operation.position;
  });
}

std::vector<Operation> Streams::take_operations() {
  std::vector<Operation> operations;
  for (; remember_ && taken_ < work_.size(); ++taken_)
    operations.push_back(work_[taken_].operation);
  return operations;
}

}  // namespace cuda_emulator
