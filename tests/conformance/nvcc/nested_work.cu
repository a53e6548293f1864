// Work whose amount the device decides: kernels that launch kernels, and a graph that loops.
#include <cstdio>

__device__ int log_of_calls[16];
__device__ int entries;
__device__ int leaves;

__global__ void note(int value) { log_of_calls[entries++] = value; }

__global__ void split(int depth) {
  if (depth == 0) {
    atomicAdd(&leaves, 1);
  } else {
    split<<<2, 3>>>(depth - 1);
  }
}

__global__ void note_leaves() { log_of_calls[entries++] = leaves; }

__global__ void add_up(const int* values, int* total) {
  extern __shared__ int tile[];
  tile[threadIdx.y] = values[threadIdx.y];
  __syncthreads();
  if (threadIdx.y == 0) *total = tile[0] + tile[1] + tile[2];
}

__global__ void parent(int* values) {
  note_leaves<<<1, 1, 0, cudaStreamTailLaunch>>>();
  split<<<1, 1, 0, cudaStreamFireAndForget>>>(3);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (int i = 0; i < 3; ++i) values[i] = 10 + i, note<<<1, 1, 0, stream>>>(i);
  add_up<<<1, dim3(1, 3), 3 * sizeof(int), stream>>>(values, values + 3);
  cudaMemcpyAsync(values, values + 3, sizeof(int), cudaMemcpyDeviceToDevice, stream);
  cudaStreamDestroy(stream);
}

__global__ void halve(int* value, cudaGraphConditionalHandle goes_on) {
  log_of_calls[entries++] = *value /= 2;
  cudaGraphSetConditional(goes_on, *value > 4);
}

void loop_in_a_graph(int* value) {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphNodeParams loop{cudaGraphNodeTypeConditional};
  cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  cudaGraphNode_t node;
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                cudaStreamCaptureModeGlobal);
  halve<<<1, 1, 0, stream>>>(value, loop.conditional.handle);
  cudaStreamEndCapture(stream, nullptr);
  cudaGraphExec_t built;
  cudaGraphInstantiate(&built, graph, 0);
  for (int launch = 0; launch < 2; ++launch) cudaGraphLaunch(built, stream);
  cudaStreamSynchronize(stream);
  cudaGraphExecDestroy(built);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

int main() {
  int* values;
  cudaMalloc(&values, 4 * sizeof(int));
  parent<<<1, 1>>>(values);
  loop_in_a_graph(values);
  int calls[16];
  std::puts(cudaGetErrorName(cudaMemcpyFromSymbol(calls, log_of_calls, sizeof calls)));
  for (const int call : calls) std::printf("%d ", call);
  std::puts("");
  cudaFree(values);
}
