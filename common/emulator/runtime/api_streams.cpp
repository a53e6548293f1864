// Streams and events.
#include <set>

#include "emulator/runtime/api.hpp"

using namespace cuda_emulator;

namespace {

// The first question about unfinished work is answered "not ready", so that a program cannot count
// on luck. A later one finishes the work, so that a polling loop ends.
cudaError_t poll(const void* handle, const Moment& moment) {
  static std::set<const void*> asked_once;
  if (!machine.streams.has_waited_for(moment) && asked_once.insert(handle).second) {
    return cudaErrorNotReady;
  }
  asked_once.erase(handle);
  machine.streams.wait_for(moment);
  return machine.status();
}

template <typename Use>
cudaError_t with_stream(const char* call, cudaStream_t handle, Use use) {
  if (!enter_call()) return machine.status();
  Stream* stream = machine.streams.find(handle);
  return stream != nullptr ? use(*stream) : refuse_handle(call, "stream");
}

template <typename Use>
cudaError_t with_event(const char* call, cudaEvent_t handle, Use use) {
  if (!enter_call()) return machine.status();
  Event* event = machine.streams.find(handle);
  return event != nullptr ? use(*event) : refuse_handle(call, "event");
}

cudaError_t wait_for(const Moment& moment) {
  machine.streams.wait_for(moment);
  return machine.status();
}

}  // namespace

cudaError_t cudaDeviceSynchronize() {
  return enter_call() ? wait_for(machine.streams.end_of_all()) : machine.status();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (!enter_call()) return machine.status();
  if (stream == nullptr || flags > cudaStreamNonBlocking) {
    return refuse_argument("cudaStreamCreate", "It takes the address of your handle, and flags.");
  }
  const Site site = call_site();
  machine.monitor.access_for("stores the new handle", address_of(stream), sizeof(void*),
                             Use::write);
  *stream = machine.streams.create_stream(flags == cudaStreamDefault, site);
  note_acquired(Space::stream, 0, site);
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -5;
  return machine.status();
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return with_stream("cudaStreamDestroy", stream, [&](Stream& /*found*/) {
    if (address_of(stream) <= address_of(cudaStreamPerThread)) {
      return refuse_handle("cudaStreamDestroy", "stream");
    }
    machine.streams.destroy(stream);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return with_stream("cudaStreamSynchronize", stream,
                     [](Stream& found) { return wait_for(machine.streams.end_of(found)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return with_stream("cudaStreamQuery", stream,
                     [&](Stream& found) { return poll(stream, machine.streams.end_of(found)); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return with_stream("cudaStreamWaitEvent", stream, [&](Stream& waiting) {
    return with_event("cudaStreamWaitEvent", event, [&](Event& awaited) {
      // It is the latest record that counts, and an event never recorded is empty work.
      if (awaited.recorded) waiting.end.merge(*awaited.recorded);
      return cudaSuccess;
    });
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  if (!enter_call()) return machine.status();
  if (event == nullptr || flags > (cudaEventBlockingSync | cudaEventDisableTiming)) {
    return refuse_argument("cudaEventCreate", "It takes the address of your handle, and flags.");
  }
  const Site site = call_site();
  machine.monitor.access_for("stores the new handle", address_of(event), sizeof(void*), Use::write);
  *event = machine.streams.create_event((flags & cudaEventDisableTiming) == 0, site);
  note_acquired(Space::event, 0, site);
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return with_event("cudaEventDestroy", event, [&](Event& /*found*/) {
    machine.streams.destroy(event);
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return with_event("cudaEventRecord", event, [&](Event& marker) {
    return with_stream("cudaEventRecord", stream, [&](Stream& found) {
      marker.recorded = machine.streams.advance(found);
      return cudaSuccess;
    });
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return with_event("cudaEventSynchronize", event,
                    [](Event& found) { return wait_for(found.recorded.value_or(Moment{})); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return with_event("cudaEventQuery", event,
                    [&](Event& found) { return poll(event, found.recorded.value_or(Moment{})); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  constexpr const char* call = "cudaEventElapsedTime";
  if (!enter_call()) return machine.status();
  if (milliseconds == nullptr) return refuse_argument(call, "It needs a place for the result.");
  const Event* first = machine.streams.find(start);
  const Event* last = machine.streams.find(end);
  if (first == nullptr || last == nullptr) return refuse_handle(call, "event");
  if (!first->recorded || !last->recorded || !first->timing || !last->timing) {
    return machine.refuse(cudaErrorInvalidResourceHandle, "event-not-recorded", call,
                          "Both events must have been recorded, and made with timing enabled.");
  }
  if (!machine.streams.has_waited_for(*first->recorded) ||
      !machine.streams.has_waited_for(*last->recorded)) {
    const cudaError_t before = machine.last_error;
    machine.refuse(cudaErrorNotReady, "event-not-ready", call,
                   "cudaEventRecord only queues a marker. Wait with cudaEventSynchronize until the "
                   "GPU has reached the second event.");
    machine.last_error = before;  // "Not ready" is never remembered as an error.
    return cudaErrorNotReady;
  }
  if (machine.instrumented) {
    machine.trace.timed_copies += machine.streams.copies_between(*first->recorded, *last->recorded);
  }
  // The emulator has no GPU time to give. This is not zero, since programs divide by it.
  *milliseconds = 1;
  return cudaSuccess;
}
