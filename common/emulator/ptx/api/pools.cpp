// Stream-ordered allocation. There is one pool, and it keeps nothing back.
#include <cstring>
#include <span>

#include "emulator/ptx/ptx_executor.hpp"
#include "emulator/runtime/call.hpp"

using namespace cuda_emulator;
using namespace cuda_emulator::ptx;

namespace {

// These three are ints, and the other attributes have 64 bits.
std::size_t bytes_of(cudaMemPoolAttr attribute) {
  return attribute <= cudaMemPoolReuseAllowInternalDependencies ? 4 : 8;
}

}  // namespace

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t handle) {
  const Call call = current_call("cudaMallocAsync");
  return call.with_stream(handle, [&](Stream& stream) {
    if (const cudaError_t error = cudaMalloc(pointer, bytes)) return error;
    if (bytes == 0) return cudaSuccess;
    Allocation& memory = *call.runtime.allocations.find(*pointer);
    memory.is_from_pool = true;
    memory.reachable_from |= current_ptx_executor().pool_reachable_from;
    if (stream.capture.graph == nullptr) return cudaSuccess;
    // A graph's memory has the same address in every launch.
    memory.belongs_to_graph = true;
    return stream.capture.record(Node::Kind::memory,
                                 [](cudaStream_t /*later*/) { return cudaSuccess; });
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  const Call call = current_call("cudaFreeAsync");
  return call.with_stream(handle, [&](Stream& stream) {
    Allocation* memory = call.runtime.allocations.find(pointer);
    if (memory == nullptr || memory->freed || memory->bytes != pointer || memory->is_variable)
      return cudaFree(pointer);
    if (memory->belongs_to_graph) return cudaSuccess;
    if (stream.capture.graph != nullptr)
      return call.refuse_argument("A graph can free only what a graph has allocated.");
    if (std::exchange(memory->is_being_freed, true)) {
      return call.refuse(cudaErrorInvalidValue, "wrong-free",
                         "It has been freed already. Each allocation has one owner.");
    }
    call.runtime.streams.issue(stream, other_work("cudaFreeAsync", call.runtime.call_site()),
                               [=, &runtime = call.runtime](Work& work) {
                                 runtime.allocations.release(*memory, work.operation.site);
                               });
    return cudaSuccess;
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t /*pool*/,
                                    cudaStream_t stream) {
  return cudaMallocAsync(pointer, bytes, stream);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  *pool = reinterpret_cast<cudaMemPool_t>(&current_ptx_executor().pool_attributes);
  return current_call("cudaDeviceGetDefaultMemPool").check_device(device);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* /*properties*/) {
  return cudaDeviceGetDefaultMemPool(pool, 0);
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t /*pool*/) { return cudaSuccess; }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, size_t /*bytes*/) { return cudaSuccess; }
cudaError_t cudaDeviceGraphMemTrim(int device) {
  return current_call("cudaDeviceGraphMemTrim").check_device(device);
}

// No graph shares memory with another or gives it back, so all four attributes are the same.
cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType /*attribute*/,
                                           void* value) {
  const Call call = current_call("cudaDeviceGetGraphMemAttribute");
  std::uint64_t bytes = 0;
  for (const Allocation* memory : call.runtime.allocations.live()) {
    if (memory->belongs_to_graph && memory->device == device) bytes += memory->size;
  }
  std::memcpy(value, &bytes, sizeof bytes);
  return call.check_device(device);
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t /*pool*/, const cudaMemAccessDesc* grants,
                                 size_t count) {
  const Call call = current_call("cudaMemPoolSetAccess");
  unsigned& devices = current_ptx_executor().pool_reachable_from;
  for (const cudaMemAccessDesc& grant : std::span(grants, count)) {
    if (const cudaError_t error = call.check_device(grant.location.id)) return error;
    if (grant.flags != cudaMemAccessFlagsProtNone) devices |= 1U << grant.location.id;
  }
  for (Allocation* memory : call.runtime.allocations.live()) {
    if (memory->is_from_pool) memory->reachable_from |= devices;
  }
  return call.status();
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr attribute,
                                    void* value) {
  const Call call = current_call("cudaMemPoolSetAttribute");
  std::memcpy(&current_ptx_executor().pool_attributes[attribute], value, bytes_of(attribute));
  return call.status();
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr attribute,
                                    void* value) {
  const Call call = current_call("cudaMemPoolGetAttribute");
  if (attribute > cudaMemPoolAttrReleaseThreshold) call.end_as_unsupported("a pool's statistics");
  std::memcpy(value, &current_ptx_executor().pool_attributes[attribute], bytes_of(attribute));
  return call.status();
}
