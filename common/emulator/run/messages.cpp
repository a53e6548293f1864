#include "emulator/messages.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "emulator/runtime/call.hpp"
#include "emulator/runtime/describe.hpp"
#include "emulator/text.hpp"

namespace cuda_emulator::control {
namespace {

void check_buffer(Runtime& runtime, const Message& message, const Allocation& memory) {
  std::vector<Witness> witnesses = story_of(memory);
  const std::string use =
      fmt::format("{} uses {} of {}{}", message.name, counted(message.bytes, "byte"),
                  describe(memory), memory.freed ? ", which has been freed" : "");
  witnesses.insert(witnesses.begin(), {use, runtime.call_site()});
  if (memory.freed || !memory.holds(address_of(message.buffer), message.bytes)) {
    runtime.findings.end_process(
        Diagnosis{"message-out-of-bounds", Severity::fault, "A message does not fit its buffer",
                  witnesses, "MPI counts elements of the datatype that you name, and not bytes."});
  }
  if (memory.space == Space::device) {
    runtime.findings.add(
        {"message-in-device-memory", Severity::suspicion, "MPI is given a device pointer",
         witnesses,
         "Only a CUDA-aware MPI can take one, and any other crashes. To work with both, copy the "
         "data to pinned host memory, and send that."});
  }
  runtime.allocations.expose(memory);
}

// The library moves the bytes. This only tells the observers that it has.
void announce(Runtime& runtime, const Message& message, Work& work) {
  Allocation* const memory = runtime.allocations.find(message.buffer);
  if (memory == nullptr) return;
  const std::uintptr_t address = address_of(message.buffer);
  if (message.kind == OperationKind::send) {
    return runtime.observer().on_copy({&work, 0, address, 0, message.bytes, memory, nullptr});
  }
  // A write of the value that is there already would count as harmless.
  const auto* received = static_cast<const std::uint8_t*>(message.buffer);
  std::vector<std::uint8_t> unlike(message.bytes);
  std::transform(received, received + message.bytes, unlike.begin(),
                 [](std::uint8_t byte) { return ~byte; });
  runtime.observer().on_copy(
      {&work, 0, address_of(unlike.data()), address, message.bytes, nullptr, memory});
  memory->mark_written(memory->offset_of(address), message.bytes);
}

}  // namespace

void* begin_message(const Message& message) {
  const Call call = current_call(message.name);
  Runtime& runtime = call.runtime;
  if (!call.enter() || !runtime.is_diagnosing()) return nullptr;
  const bool is_watched = message.buffer != nullptr && message.bytes > 0;
  if (const Allocation* memory = is_watched ? runtime.allocations.find(message.buffer) : nullptr) {
    check_buffer(runtime, message, *memory);
  }
  Operation operation = other_work(message.name, runtime.call_site());
  operation.kind = message.kind;
  operation.bytes = message.bytes;
  cudaStream_t stream = runtime.streams.create_own_stream("a message");
  Stream& own = *runtime.streams.find(stream);
  own.is_for_a_message = true;
  runtime.streams.issue(own, std::move(operation), [&runtime, message, is_watched](Work& work) {
    if (is_watched) announce(runtime, message, work);
  });
  return stream;
}

void end_message(void* begun) {
  const Call call = current_call("a message");
  if (begun == nullptr) return;
  call.enter();
  Streams& streams = call.runtime.streams;
  auto* const stream = static_cast<cudaStream_t>(begun);
  streams.wait_for(streams.find(stream)->end);
  streams.destroy(stream);
}

Site current_site() { return current_runtime().program.here(); }

void end_process_here(Diagnosis diagnosis) {
  if (Site& site = diagnosis.witnesses.at(0).site; site.empty()) site = current_site();
  current_runtime().findings.end_process(std::move(diagnosis));
}

}  // namespace cuda_emulator::control
