// The calls that nvcc writes into a program, and the other ways to launch a kernel.
#include <span>
#include <utility>

#include "emulator/ptx/ptx_executor.hpp"
#include "emulator/runtime/call.hpp"

using namespace cuda_emulator;
using namespace cuda_emulator::ptx;

namespace {

struct Pushed {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
  Site site{};
};

// The arguments of one launch may hold another.
thread_local std::vector<Pushed> pushed;
// Of the <<<...>>>. The launch itself comes from a stub, on the line that defines the kernel.
thread_local Site site_of_popped;

Registration* registration(void** handle) { return reinterpret_cast<Registration*>(handle); }

cudaError_t launch(const void* function, Pushed shape, void** arguments,
                   bool is_cooperative = false) {
  const Configuration configuration{{shape.grid.x, shape.grid.y, shape.grid.z},
                                    {shape.block.x, shape.block.y, shape.block.z},
                                    shape.shared_bytes,
                                    shape.stream};
  const Site site =
      site_of_popped.empty() ? current_runtime().call_site() : std::exchange(site_of_popped, {});
  return current_ptx_executor().launch({function, configuration, arguments, is_cooperative, site});
}

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* fat_binary) {
  return reinterpret_cast<void**>(
      &current_ptx_executor().files.emplace_back(Registration{fat_binary}));
}

void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}

void __cudaRegisterFunction(void** handle, const char* stub, char* /*again*/, const char* name) {
  current_ptx_executor().kernels[stub] = {registration(handle), name};
}

void __cudaRegisterVar(void** handle, char* shadow, char* /*again*/, const char* name) {
  current_ptx_executor().variables[shadow] = {registration(handle), name};
}

void __cudaRegisterManagedVar(void** handle, void** pointer, char* /*again*/, const char* name) {
  registration(handle)->managed_variables.emplace_back(pointer, name);
}

// The host is about to use a __managed__ variable for the first time.
char __cudaInitModule(void** handle) {
  const Call call = current_call("__cudaInitModule");
  for (const auto& [pointer, name] : registration(handle)->managed_variables) {
    *pointer = current_ptx_executor().memory_of({registration(handle), name}).bytes;
  }
  return 1;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  pushed.push_back({grid, block, shared_bytes, stream, current_runtime().call_site()});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       cudaStream_t* stream) {
  if (pushed.empty()) {
    return current_call("A call of a kernel")
        .refuse(cudaErrorMissingConfiguration, "kernel-called-without-launch",
                "A kernel is started with name<<<blocks, threads_per_block>>>(arguments).");
  }
  *grid = pushed.back().grid;
  *block = pushed.back().block;
  *shared_bytes = pushed.back().shared_bytes;
  *stream = pushed.back().stream;
  site_of_popped = std::move(pushed.back().site);
  pushed.pop_back();
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* stub) {
  *kernel = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return launch(kernel, {grid, block, shared_bytes, stream}, arguments);
}

}  // extern "C"

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return launch(kernel, {grid, block, shared_bytes, stream}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return launch(kernel, {grid, block, shared_bytes, stream}, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  bool is_cooperative = false;
  for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == cudaLaunchAttributeCooperative)
      is_cooperative = attribute.val.cooperative != 0;
    if (attribute.id == cudaLaunchAttributeClusterDimension)
      current_call("cudaLaunchKernelEx").end_as_unsupported("clusters of blocks");
  }
  return launch(kernel,
                {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream},
                arguments, is_cooperative);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  const Call call = current_call("cudaFuncGetAttributes");
  const LoadedKernel* kernel = current_ptx_executor().find_kernel(function);
  if (kernel == nullptr)
    return call.refuse(cudaErrorInvalidDeviceFunction, "invalid-call",
                       "It takes a __global__ function.");
  const auto raised = call.runtime.shared_limits.find(function);
  *attributes = {};
  attributes->sharedSizeBytes = kernel->facts.static_shared_bytes;
  attributes->localSizeBytes = kernel->code->frame_bytes;
  attributes->maxThreadsPerBlock = static_cast<int>(kernel->facts.max_threads);
  attributes->numRegs = 32;  // Only ptxas knows. So few never limit a launch.
  attributes->ptxVersion = attributes->binaryVersion = 10 * model.major + model.minor;
  attributes->maxDynamicSharedSizeBytes =
      static_cast<int>(raised != call.runtime.shared_limits.end()
                           ? raised->second
                           : device::shared_bytes - kernel->facts.static_shared_bytes);
  return call.status();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int block_size,
                                                                   size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, block_size, shared_bytes);
}

// The host may wait for its function by means of its own, so this work is not put off.
static cudaError_t queue_host_function(cudaStream_t handle, const std::function<void()>& function,
                                       const Site& site) {
  const Call call = current_call("cudaLaunchHostFunc");
  return call.with_stream(handle, [&](Stream& stream) {
    if (stream.capture.graph != nullptr) {
      return stream.capture.record(Node::Kind::host, [=](cudaStream_t later) {
        return queue_host_function(later, function, site);
      });
    }
    const auto run = [=](Work& /*work*/) {
      PtxExecutor& executor = current_ptx_executor();
      executor.is_in_callback = true;
      if (executor.runtime.findings.device_works()) function();
      executor.is_in_callback = false;
    };
    // It may wake a host thread, in ways that cannot be seen from here. So it counts as a wait.
    Streams& streams = call.runtime.streams;
    streams.wait_for(Moment{streams.issue(stream, other_work("a host function", site), run)});
    return cudaSuccess;
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return queue_host_function(
      stream, [=] { function(data); }, current_runtime().call_site());
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned /*flags*/) {
  return queue_host_function(
      stream, [=] { callback(stream, cudaSuccess, data); }, current_runtime().call_site());
}
