// Peers, limits, and the hints that only bear on speed.
#include "emulator/ptx/ptx_executor.hpp"
#include "emulator/runtime/call.hpp"

using namespace cuda_emulator;
using namespace cuda_emulator::ptx;

namespace {

cudaError_t set_peer_access(const Call& call, int peer, bool enables) {
  if (const cudaError_t error = call.check_device(peer)) return error;
  if (peer == Streams::current_device)
    return call.refuse(cudaErrorInvalidDevice, "invalid-call", "A device is not its own peer.");
  const unsigned own = 1U << Streams::current_device;
  if (((call.runtime.peers[peer] & own) != 0) == enables) {
    return Runtime::last_error =
               enables ? cudaErrorPeerAccessAlreadyEnabled : cudaErrorPeerAccessNotEnabled;
  }
  call.runtime.peers[peer] ^= own;
  for (Allocation* memory : call.runtime.allocations.live()) {
    if (memory->space == Space::device && memory->device == peer && !memory->is_variable)
      memory->reachable_from ^= own;
  }
  return call.status();
}

cudaError_t hint_in(const char* name, cudaStream_t stream) {
  return current_call(name).with_stream(stream, [](Stream& /*found*/) { return cudaSuccess; });
}

cudaError_t hint_about(const char* name, const void* pointer, std::size_t bytes) {
  const Call call = current_call(name);
  const Allocation* memory = call.runtime.allocations.find(pointer);
  const bool is_managed = memory != nullptr && memory->space == Space::managed && !memory->freed &&
                          memory->holds(address_of(pointer), bytes);
  return is_managed ? call.status() : call.refuse_argument("It takes a range of managed memory.");
}

}  // namespace

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  const Call call = current_call("cudaDeviceCanAccessPeer");
  *can = device != peer ? 1 : 0;
  const cudaError_t error = call.check_device(device);
  return error != cudaSuccess ? error : call.check_device(peer);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  return set_peer_access(current_call("cudaDeviceEnablePeerAccess"), peer, true);
}
cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return set_peer_access(current_call("cudaDeviceDisablePeerAccess"), peer, false);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int /*to_device*/, const void* from, int /*from_device*/,
                                size_t bytes, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

// It comes after the work of both devices, and before any that they are given later.
cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  const Call call = current_call("cudaMemcpyPeer");
  Streams& streams = call.runtime.streams;
  streams.wait_for(streams.end_of_all());
  const cudaError_t error = cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, nullptr);
  streams.wait_for(streams.end_of_all());
  return error;
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  const Call call = current_call("cudaDeviceSetLimit");
  Limits& limits = current_ptx_executor().limits;
  constexpr std::size_t largest_stack = 512 << 10;
  if (limit == cudaLimitStackSize && value > largest_stack)
    return call.refuse_argument("A thread's stack has at most 512 KB.");
  if (limit == cudaLimitStackSize) limits.stack_bytes = std::max(limits.stack_bytes, value);
  if (limit == cudaLimitMallocHeapSize) limits.heap_bytes = std::max(limits.heap_used, value);
  current_ptx_executor().other_limits[limit] = value;
  return call.status();
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  const Call call = current_call("cudaDeviceGetLimit");
  PtxExecutor& executor = current_ptx_executor();
  *value = executor.other_limits[limit];
  if (limit == cudaLimitStackSize && *value == 0) *value = executor.limits.stack_bytes;
  if (limit == cudaLimitMallocHeapSize) *value = executor.limits.heap_bytes;
  return call.status();
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
  return current_call("cudaStreamGetPriority").with_stream(handle, [&](Stream& stream) {
    *priority = stream.priority;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  return current_call("cudaStreamGetFlags").with_stream(handle, [&](Stream& stream) {
    *flags = stream.blocking ? cudaStreamDefault : cudaStreamNonBlocking;
    return cudaSuccess;
  });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation /*to*/,
                                 unsigned /*flags*/, cudaStream_t /*stream*/) {
  return hint_about("cudaMemPrefetchAsync", pointer, bytes);
}
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise /*advice*/,
                          cudaMemLocation /*place*/) {
  return hint_about("cudaMemAdvise", pointer, bytes);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int /*to*/,
                                 cudaStream_t /*stream*/) {
  return hint_about("cudaMemPrefetchAsync", pointer, bytes);
}
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise /*advice*/,
                          int /*place*/) {
  return hint_about("cudaMemAdvise", pointer, bytes);
}
#endif

cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* pointer, size_t bytes,
                                     unsigned /*flags*/) {
  return hint_about("cudaStreamAttachMemAsync", pointer, bytes);
}
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID /*attribute*/,
                                   const cudaStreamAttrValue* /*value*/) {
  return hint_in("cudaStreamSetAttribute", stream);
}
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*preference*/) { return cudaSuccess; }
cudaError_t cudaFuncSetCacheConfig(const void* /*kernel*/, cudaFuncCache /*preference*/) {
  return cudaSuccess;
}
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) { return cudaSuccess; }
extern "C" cudaError_t cudaProfilerStart() { return cudaSuccess; }
extern "C" cudaError_t cudaProfilerStop() { return cudaSuccess; }
