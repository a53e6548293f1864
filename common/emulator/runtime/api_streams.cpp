// Streams and events.
#include <algorithm>
#include <vector>

#include "emulator/runtime/call.hpp"
#include "emulator/runtime/describe.hpp"

using namespace cuda_emulator;

namespace {

constexpr int greatest_priority = -5;

// The first question about unfinished work is answered "not ready", so that a program cannot count
// on luck. A later one finishes the work, so that a polling loop ends.
cudaError_t poll(const Call& call, const void* handle, const Moment& moment) {
  const bool was_asked = std::erase(call.runtime.polled_once, handle) != 0;
  if (!was_asked && !call.runtime.streams.has_waited_for(moment)) {
    call.runtime.polled_once.push_back(handle);
    return cudaErrorNotReady;
  }
  call.runtime.streams.wait_for(moment);
  return call.status();
}

template <typename Use>
cudaError_t with_event(const Call& call, cudaEvent_t handle, Use use) {
  if (!call.enter()) return call.status();
  Event* event = call.runtime.streams.find(handle);
  return event != nullptr ? use(*event) : call.refuse_handle("event");
}

cudaError_t wait_for(const Call& call, const Moment& moment) {
  call.runtime.streams.wait_for(moment);
  return call.status();
}

void note_timed(Trace& trace, const Site& site, const std::vector<Operation>& operations) {
  TimedSpan& span = trace.timed.emplace_back(TimedSpan{site});
  for (const Operation& operation : operations) {
    const OperationKind kind = operation.kind;
    if (kind == OperationKind::upload) span.bytes_uploaded += operation.bytes;
    if (kind == OperationKind::download) span.bytes_downloaded += operation.bytes;
    if (kind == OperationKind::upload || kind == OperationKind::download) ++trace.timed_copies;
    if (kind == OperationKind::kernel) ++span.kernels;
  }
}

}  // namespace

cudaError_t cudaDeviceSynchronize() {
  const Call call = current_call("cudaDeviceSynchronize");
  if (!call.enter()) return call.status();
  if (call.runtime.streams.is_capturing()) return call.refuse_in_capture();
  return wait_for(call, call.runtime.streams.end_of_device());
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  const Call call = current_call("cudaStreamCreate");
  if (!call.enter()) return call.status();
  if (stream == nullptr || flags > cudaStreamNonBlocking) {
    return call.refuse_argument("It takes the address of your handle, and flags.");
  }
  const Site site = call.runtime.call_site();
  call.runtime.memory.announce_for("stores the new handle", stream, sizeof(void*), Use::write);
  *stream = call.runtime.streams.create_stream(flags == cudaStreamDefault, site);
  call.runtime.note_acquired(Space::stream, 0, site);
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  const Call call = current_call("cudaStreamCreateWithPriority");
  if (const cudaError_t error = cudaStreamCreateWithFlags(stream, flags)) return error;
  call.runtime.streams.find(*stream)->priority = std::clamp(priority, greatest_priority, 0);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  const Call call = current_call("cudaDeviceGetStreamPriorityRange");
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = greatest_priority;
  return call.status();
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const Call call = current_call("cudaStreamDestroy");
  return call.with_stream(stream, [&](Stream& /*found*/) {
    if (address_of(stream) <= address_of(cudaStreamPerThread)) {
      return call.refuse_handle("stream");
    }
    call.runtime.streams.destroy(stream);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Call call = current_call("cudaStreamSynchronize");
  return call.with_stream(stream, [&](Stream& found) {
    if (found.capture.graph != nullptr) return call.refuse_in_capture();
    return wait_for(call, call.runtime.streams.end_of(found));
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const Call call = current_call("cudaStreamQuery");
  return call.with_stream(stream, [&](Stream& found) {
    if (found.capture.graph != nullptr) return call.refuse_in_capture();
    return poll(call, stream, call.runtime.streams.end_of(found));
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  const Call call = current_call("cudaStreamWaitEvent");
  if (flags > 1) return call.refuse_flags();
  return call.with_stream(stream, [&](Stream& waiting) {
    return with_event(call, event, [&](Event& awaited) {
      if (awaited.capture.graph != nullptr) {
        waiting.capture.graph = awaited.capture.graph;
        for (const Node* node : awaited.capture.after) waiting.capture.after.push_back(node);
        return cudaSuccess;
      }
      // It is the latest record that counts, and an event never recorded is empty work.
      if (awaited.recorded) call.runtime.streams.make_wait(waiting, *awaited.recorded);
      return cudaSuccess;
    });
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  const Call call = current_call("cudaEventCreate");
  if (!call.enter()) return call.status();
  if (event == nullptr || flags > (cudaEventBlockingSync | cudaEventDisableTiming)) {
    return call.refuse_argument("It takes the address of your handle, and flags.");
  }
  const Site site = call.runtime.call_site();
  call.runtime.memory.announce_for("stores the new handle", event, sizeof(void*), Use::write);
  *event = call.runtime.streams.create_event((flags & cudaEventDisableTiming) == 0, site);
  call.runtime.note_acquired(Space::event, 0, site);
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const Call call = current_call("cudaEventDestroy");
  return with_event(call, event, [&](Event& /*found*/) {
    call.runtime.streams.destroy(event);
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Call call = current_call("cudaEventRecord");
  return with_event(call, event, [&](Event& marker) {
    return call.with_stream(stream, [&](Stream& found) {
      marker.capture = found.capture;
      if (marker.timing) marker.recorded_at = call.runtime.call_site();
      if (found.capture.graph == nullptr) marker.recorded = call.runtime.streams.record(found);
      return cudaSuccess;
    });
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Call call = current_call("cudaEventSynchronize");
  return with_event(call, event, [&](Event& found) {
    if (found.capture.graph != nullptr) return call.refuse_in_capture();
    return wait_for(call, found.recorded.value_or(Moment{}));
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const Call call = current_call("cudaEventQuery");
  return with_event(call, event, [&](Event& found) {
    return poll(call, event, found.recorded.value_or(Moment{}));
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const Call call = current_call("cudaEventElapsedTime");
  if (!call.enter()) return call.status();
  if (milliseconds == nullptr) return call.refuse_argument("It needs a place for the result.");
  const Event* first = call.runtime.streams.find(start);
  const Event* last = call.runtime.streams.find(end);
  if (first == nullptr || last == nullptr) return call.refuse_handle("event");
  if (!first->recorded || !last->recorded || !first->timing || !last->timing) {
    return call.refuse(cudaErrorInvalidResourceHandle, "event-not-recorded",
                       "Both events must have been recorded, and made with timing enabled.");
  }
  if (!call.runtime.streams.has_waited_for(*first->recorded) ||
      !call.runtime.streams.has_waited_for(*last->recorded)) {
    const cudaError_t before = Runtime::last_error;
    const bool is_lucky = call.runtime.streams.may_have_waited_for(*first->recorded) &&
                          call.runtime.streams.may_have_waited_for(*last->recorded);
    call.refuse(
        cudaErrorNotReady, "event-not-ready",
        fmt::format(
            "cudaEventRecord only queues a marker. Wait with cudaEventSynchronize until the "
            "GPU has reached the second event.{}",
            is_lucky ? stricter_than_a_gpu : ""));
    Runtime::last_error = before;  // "Not ready" is never remembered as an error.
    return cudaErrorNotReady;
  }
  if (call.runtime.is_diagnosing()) {
    note_timed(call.runtime.trace, last->recorded_at,
               call.runtime.streams.work_between(*first->recorded, *last->recorded));
  }
  // The emulator has no GPU time to give, only an order. Programs divide by this.
  const Clock &from = first->recorded->certain, &to = last->recorded->certain;
  *milliseconds = from.at(0) == to.at(0) ? 0.0F : from.at(0) < to.at(0) ? 1.0F : -1.0F;
  call.runtime.trace.gave_a_time = true;
  return cudaSuccess;
}
