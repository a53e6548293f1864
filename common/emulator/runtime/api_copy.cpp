// Copying and filling, and when each of them makes the host wait.
#include <cstdint>
#include <utility>

#include "emulator/runtime/call.hpp"
#include "emulator/runtime/describe.hpp"
#include "emulator/text.hpp"

using namespace cuda_emulator;

namespace {

// One end of a copy.
struct Rows {
  std::uint8_t* first;
  std::size_t pitch;

  Rows(const void* pointer, std::size_t pitch)
      : first(static_cast<std::uint8_t*>(const_cast<void*>(pointer))), pitch(pitch) {}
  std::uint8_t* operator[](std::size_t row) const { return first + row * pitch; }
};

struct Request {
  Call call;
  std::size_t row_bytes;
  std::size_t rows;
  cudaStream_t stream;
  bool is_async;
  bool names_symbol = false;
  Site site = call.runtime.call_site();
  bool is_from_graph = false;

  std::size_t extent(const Rows& end) const { return (rows - 1) * end.pitch + row_bytes; }
};

enum class Kind { pageable, pinned, device, managed };

Kind classify(const Rows& end, const Request& request) {
  Allocations& allocations = request.call.runtime.allocations;
  const Allocation* allocation = allocations.find(end.first);
  if (allocation != nullptr && allocation->space == Space::managed) return Kind::managed;
  if (allocation != nullptr && allocation->is_on_device()) return Kind::device;
  const bool pinned = (allocation != nullptr && allocation->space == Space::pinned) ||
                      allocations.is_registered(address_of(end.first), request.extent(end));
  return pinned ? Kind::pinned : Kind::pageable;
}

cudaError_t refuse_symbol(const Call& call, const Allocation& variable) {
  return call.refuse(
      cudaErrorInvalidValue, "symbol-as-pointer",
      fmt::format("On the host, {} is only a name for a variable of the device's, and not its "
                  "address. Use cudaMemcpyToSymbol or cudaMemcpyFromSymbol.",
                  variable.name));
}

cudaError_t refuse_extent(const Call& call, std::size_t extent, std::ptrdiff_t offset,
                          const char* role, const std::string& what) {
  if (static_cast<std::ptrdiff_t>(extent) < 0) {
    return call.refuse(cudaErrorInvalidValue, "copy-out-of-bounds",
                       "Its size is negative. Does the range end before it begins?");
  }
  const char* advice = offset == 0 ? "Sizes are in bytes, and one copy covers one allocation."
                                   : "Check where it starts, as well as its size in bytes.";
  return call.refuse(cudaErrorInvalidValue, "copy-out-of-bounds",
                     fmt::format("It covers {} from byte {} of its {}, which is {}. {}",
                                 counted(extent, "byte"), offset, role, what, advice));
}

// `role` is "source" or "destination".
cudaError_t check_end(const Rows& end, const Request& request, const char* role) {
  const Call& call = request.call;
  if (end.pitch < request.row_bytes) {
    // A GPU gives the more telling code only for a copy of several rows.
    const bool has_rows = request.rows > 1 && !call.name.starts_with("cudaMemset");
    return call.refuse(
        has_rows ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue, "invalid-call",
        fmt::format("The pitch of its {} is less than a row. Both are in bytes.", role));
  }
  if (end.first == nullptr) {
    return call.refuse(
        cudaErrorInvalidValue, "null-pointer",
        fmt::format("Its {} is a null pointer: it was never given any memory.", role));
  }
  const Allocation* allocation = call.runtime.allocations.find(end.first);
  const std::size_t extent = request.extent(end);
  if (allocation == nullptr) {
    if (const Allocation* variable = call.runtime.executor().variable_named(end.first)) {
      return refuse_symbol(call, *variable);
    }
    const auto* block = call.runtime.allocations.host_block_at(address_of(end.first));
    if (block == nullptr) return cudaSuccess;
    const std::size_t offset = address_of(end.first) - block->first;
    if (extent <= block->second.bytes - offset) return cudaSuccess;
    return refuse_extent(call, extent, static_cast<std::ptrdiff_t>(offset), role,
                         "a host allocation of " + counted(block->second.bytes, "byte"));
  }
  if (allocation->freed) {
    return call.refuse(cudaErrorInvalidValue, "use-after-free",
                       fmt::format("Its {} has been freed.", role));
  }
  if (allocation->is_variable && allocation->space != Space::managed && !request.names_symbol &&
      !allocation->address_given) {
    return refuse_symbol(call, *allocation);
  }
  if (allocation->holds(address_of(end.first), extent)) return cudaSuccess;
  const auto offset = static_cast<std::ptrdiff_t>(allocation->offset_of(address_of(end.first)));
  return refuse_extent(call, extent, offset, role, describe(*allocation));
}

bool is_host(Kind memory) { return memory == Kind::pageable || memory == Kind::pinned; }

// Whether this is the address of a host variable that holds a device pointer.
bool holds_device_pointer(Runtime& runtime, const Rows& end) {
  const std::uintptr_t address = address_of(end.first);
  const bool is_variable =
      runtime.program.is_host_stack(address) || runtime.program.is_global(address);
  if (!is_variable || address % alignof(void*) != 0) return false;
  const Allocation* held = runtime.allocations.find(*reinterpret_cast<void**>(end.first));
  return held != nullptr && held->is_on_device();
}

cudaError_t check_direction(const Request& request, const Rows& target, const Rows& source,
                            cudaMemcpyKind kind) {
  const Call& call = request.call;
  const Kind to = classify(target, request), from = classify(source, request);
  if (kind < cudaMemcpyHostToHost || kind > cudaMemcpyDefault) {
    return call.refuse(cudaErrorInvalidMemcpyDirection, "wrong-copy-direction",
                       "The direction is none of the cudaMemcpy... constants.");
  }
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  const auto fits = [](Kind memory, bool said_device) {
    return memory == Kind::managed || is_host(memory) != said_device;
  };
  if (kind == cudaMemcpyDefault || (fits(to, to_device) && fits(from, from_device))) {
    return cudaSuccess;
  }
  const bool at_target = to_device && is_host(to) && holds_device_pointer(call.runtime, target);
  if (at_target || (from_device && is_host(from) && holds_device_pointer(call.runtime, source))) {
    return call.refuse(
        cudaErrorInvalidValue, "address-of-pointer",
        fmt::format("Its {} is the address of your pointer, which lies on the host. Leave out the "
                    "&: cudaMalloc needs it to change the pointer, but a copy takes the pointer "
                    "itself.",
                    at_target ? "destination" : "source"));
  }
  const auto side = [](bool on_device) { return on_device ? "device" : "host"; };
  return call.refuse(
      cudaErrorInvalidValue, "wrong-copy-direction",
      fmt::format("The direction says {} to {}, but the pointers say {} to {}. The destination is "
                  "the first argument.",
                  side(from_device), side(to_device), side(!is_host(from)), side(!is_host(to))));
}

Operation operation_for(const Request& request, OperationKind kind) {
  Operation operation;
  operation.kind = kind;
  operation.name = request.call.name;
  operation.site = request.site;
  operation.bytes = request.row_bytes * request.rows;
  return operation;
}

// The driver copies pageable memory into a buffer of its own before the call returns.
Allocation* stage(const Rows& from, const Request& request) {
  Runtime& runtime = request.call.runtime;
  Allocation* buffer =
      runtime.allocations.allocate(Space::heap, request.row_bytes * request.rows, {});
  const std::uint32_t caller = request.site.empty() ? 0 : request.site.front();
  for (std::size_t row = 0; buffer != nullptr && row < request.rows; ++row) {
    runtime.memory.copy(nullptr, buffer->bytes + row * request.row_bytes, from[row],
                        request.row_bytes, caller);
  }
  return buffer;
}

// Keeps the request for a graph, which makes it again in another stream.
template <typename Again>
cudaError_t record(Stream& stream, Node::Kind kind, const Request& request, const Again& again) {
  return stream.capture.record(
      kind, [&runtime = request.call.runtime, name = request.call.name, bytes = request.row_bytes,
             rows = request.rows, site = request.site, again](cudaStream_t later) {
        return again(Request{{runtime, name}, bytes, rows, later, true, true, site, true});
      });
}

cudaError_t copy(const Request& request, Rows to, Rows from, cudaMemcpyKind kind);

cudaError_t copy_in(Stream& stream, const Request& request, Rows to, Rows from,
                    cudaMemcpyKind kind) {
  const Call& call = request.call;
  Runtime& runtime = call.runtime;
  if (request.row_bytes == 0 || request.rows == 0) return cudaSuccess;
  if (const cudaError_t error = check_end(to, request, "destination")) return error;
  if (const cudaError_t error = check_end(from, request, "source")) return error;
  const Kind target = classify(to, request);
  const Kind source = classify(from, request);
  if (const cudaError_t error = check_direction(request, to, from, kind)) return error;

  if (stream.capture.graph != nullptr) {
    return record(stream, Node::Kind::copy, request,
                  [=](const Request& again) { return copy(again, to, from, kind); });
  }

  const bool uploads = is_host(source) && !is_host(target);
  const bool downloads = !is_host(source) && is_host(target);
  const bool stays_on_host = is_host(source) && is_host(target);
  Operation operation = operation_for(request, uploads     ? OperationKind::upload
                                               : downloads ? OperationKind::download
                                                           : OperationKind::local_copy);
  operation.pageable = source == Kind::pageable || target == Kind::pageable;
  const bool may_block = operation.pageable;

  Allocation* staged = nullptr;
  if (uploads && source == Kind::pageable && !request.is_from_graph) {
    staged = stage(from, request);
    if (staged == nullptr) {
      return call.refuse(cudaErrorMemoryAllocation, "out-of-memory",
                         "The emulator has no room to stage this copy.");
    }
    from = {staged->bytes, request.row_bytes};
  }
  // From now on the host could touch this memory while a copy into it is pending.
  if (Allocation* destination = runtime.allocations.find(to.first);
      destination && request.is_async) {
    runtime.allocations.expose(*destination);
  }

  const Moment done = runtime.streams.issue(
      stream, std::move(operation),
      [=, &runtime, rows = request.rows, bytes = request.row_bytes](Work& work) {
        for (std::size_t row = 0; row < rows && runtime.findings.device_works(); ++row) {
          if (uploads && runtime.is_diagnosing()) runtime.observer().on_upload(from[row], bytes);
          runtime.memory.copy(&work, to[row], from[row], bytes);
        }
        if (staged != nullptr) runtime.allocations.release(*staged, {});
      });

  const bool stays_on_device = source == Kind::device && target == Kind::device;
  const bool is_only_staged = staged != nullptr && target == Kind::device;
  const bool usually_waits = target == Kind::pageable && runtime.model.honours_usual_waits;
  if (stays_on_host || usually_waits ||
      (!request.is_async && !stays_on_device && !is_only_staged)) {
    runtime.streams.wait_for(done);
  } else if (may_block) {
    runtime.streams.maybe_wait_for(done);
    // A GPU has nearly always finished by now. It is still a race to count on that.
    if (!request.is_async && is_only_staged && runtime.model.honours_usual_waits) {
      runtime.streams.run_until(done.certain);
    }
  }
  return call.status();
}

cudaError_t copy(const Request& request, Rows to, Rows from, cudaMemcpyKind kind) {
  return request.call.with_stream(
      request.stream, [&](Stream& stream) { return copy_in(stream, request, to, from, kind); });
}

// cudaMemset takes an int, and uses one byte of it.
void doubt_fill(const Request& request, const Rows& to, int value) {
  Runtime& runtime = request.call.runtime;
  Allocation* target = runtime.allocations.find(to.first);
  if (!runtime.options.doubt_fills || target == nullptr) return;
  const auto byte = static_cast<std::uint8_t>(value);
  const bool is_cut =
      (value < -128 || value > 255) && static_cast<unsigned>(value) != byte * 0x01010101U;
  constexpr int largest_small_number = 10;
  if (is_cut || (value > 0 && value <= largest_small_number)) {
    target->doubtful_fill = {byte, request.site};
  } else {
    target->doubtful_fill.reset();
  }
}

cudaError_t fill(const Request& request, Rows to, int value) {
  const Call& call = request.call;
  Runtime& runtime = call.runtime;
  if (!call.enter()) return call.status();
  Stream* stream = runtime.streams.find(request.stream);
  if (stream == nullptr) return call.refuse_handle("stream");
  if (runtime.streams.would_wait_for_capture(*stream)) return call.refuse_in_capture();
  if (request.row_bytes == 0 || request.rows == 0) return cudaSuccess;
  if (const cudaError_t error = check_end(to, request, "destination")) return error;
  const Kind target = classify(to, request);
  if (target == Kind::pageable) {
    return call.refuse_argument("It fills device memory. For host memory use memset.");
  }
  if (stream->capture.graph != nullptr) {
    return record(*stream, Node::Kind::fill, request,
                  [=](const Request& again) { return fill(again, to, value); });
  }
  doubt_fill(request, to, value);
  const Moment done = runtime.streams.issue(
      *stream, operation_for(request, OperationKind::fill),
      [=, &runtime, rows = request.rows, bytes = request.row_bytes](Work& work) {
        for (std::size_t row = 0; row < rows && runtime.findings.device_works(); ++row) {
          runtime.memory.fill(work, to[row], value, bytes);
        }
      });
  if (!request.is_async && target != Kind::device) runtime.streams.wait_for(done);
  return call.status();
}

Allocation* find_symbol(Runtime& runtime, const void* symbol) {
  if (Allocation* apart = runtime.executor().variable_named(symbol)) return apart;
  Allocation* variable = runtime.allocations.find(symbol);
  if (variable != nullptr && variable->is_variable && variable->bytes == symbol) return variable;
  Call{runtime, "A call that takes a symbol"}.refuse(
      cudaErrorInvalidSymbol, "invalid-call",
      "Pass a __device__ or __constant__ variable itself, with no & or quotes.");
  return nullptr;
}

cudaError_t copy_symbol(Request request, const void* symbol, std::size_t offset, const void* other,
                        cudaMemcpyKind kind, bool to_symbol) {
  const Call& call = request.call;
  const Allocation* found = find_symbol(call.runtime, symbol);
  if (found == nullptr) return cudaErrorInvalidSymbol;
  const Allocation& variable = *found;
  request.names_symbol = true;
  if (offset > variable.size || request.row_bytes > variable.size - offset) {
    return call.refuse(
        cudaErrorInvalidValue, "copy-out-of-bounds",
        fmt::format("{} has only {}.", variable.name, counted(variable.size, "byte")));
  }
  const Rows inside(variable.bytes + offset, request.row_bytes);
  const Rows outside(other, request.row_bytes);
  return to_symbol ? copy(request, inside, outside, kind) : copy(request, outside, inside, kind);
}

}  // namespace

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  const Call call = current_call("cudaGetSymbolAddress");
  Allocation* variable = find_symbol(call.runtime, symbol);
  if (variable == nullptr) return cudaErrorInvalidSymbol;
  variable->address_given = true;
  *pointer = variable->bytes;
  return call.status();
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  const Call call = current_call("cudaGetSymbolSize");
  const Allocation* variable = find_symbol(call.runtime, symbol);
  if (variable == nullptr) return cudaErrorInvalidSymbol;
  *bytes = variable->size;
  return call.status();
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy({current_call("cudaMemcpy"), bytes, 1, nullptr, false}, {to, bytes}, {from, bytes},
              kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy({current_call("cudaMemcpyAsync"), bytes, 1, stream, true}, {to, bytes}, {from, bytes},
              kind);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
  return copy({current_call("cudaMemcpy2D"), row_bytes, rows, nullptr, false}, {to, to_pitch},
              {from, from_pitch}, kind);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t row_bytes, size_t rows, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy({current_call("cudaMemcpy2DAsync"), row_bytes, rows, stream, true}, {to, to_pitch},
              {from, from_pitch}, kind);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copy_symbol({current_call("cudaMemcpyToSymbol"), bytes, 1, nullptr, false}, symbol, offset,
                     from, kind, true);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol({current_call("cudaMemcpyToSymbolAsync"), bytes, 1, stream, true}, symbol,
                     offset, from, kind, true);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_symbol({current_call("cudaMemcpyFromSymbol"), bytes, 1, nullptr, false}, symbol,
                     offset, to, kind, false);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol({current_call("cudaMemcpyFromSymbolAsync"), bytes, 1, stream, true}, symbol,
                     offset, to, kind, false);
}

cudaError_t cudaMemset(void* pointer, int value, size_t bytes) {
  return fill({current_call("cudaMemset"), bytes, 1, nullptr, false}, {pointer, bytes}, value);
}

cudaError_t cudaMemsetAsync(void* pointer, int value, size_t bytes, cudaStream_t stream) {
  return fill({current_call("cudaMemsetAsync"), bytes, 1, stream, true}, {pointer, bytes}, value);
}

cudaError_t cudaMemset2D(void* pointer, size_t pitch, int value, size_t row_bytes, size_t rows) {
  return fill({current_call("cudaMemset2D"), row_bytes, rows, nullptr, false}, {pointer, pitch},
              value);
}

cudaError_t cudaMemset2DAsync(void* pointer, size_t pitch, int value, size_t row_bytes, size_t rows,
                              cudaStream_t stream) {
  return fill({current_call("cudaMemset2DAsync"), row_bytes, rows, stream, true}, {pointer, pitch},
              value);
}
