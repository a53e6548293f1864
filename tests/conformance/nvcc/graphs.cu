// A captured graph with a fork and a join, stream-ordered memory, and launches from host threads.
#include <thread>

#include "../show.cuh"

__global__ void add(int* to, const int* from, int extra) { *to += *from + extra; }

void capture_and_launch(const Integers& values) {
  int* const v = values.get();
  cudaStream_t first, second;
  cudaEvent_t forked, joined;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEventCreate(&forked);
  cudaEventCreate(&joined);
  SHOW(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  add<<<1, 1, 0, first>>>(v, v + 3, 1);
  cudaEventRecord(forked, first);
  cudaStreamWaitEvent(second, forked);
  add<<<1, 1, 0, first>>>(v + 1, v, 10);
  add<<<1, 1, 0, second>>>(v + 2, v, 100);
  cudaEventRecord(joined, second);
  cudaStreamWaitEvent(first, joined);
  add<<<1, 1, 0, first>>>(v + 2, v + 1, 0);
  cudaMemcpyAsync(v + 3, v + 2, sizeof(int), cudaMemcpyDeviceToDevice, first);
  cudaGraph_t graph;
  SHOW(cudaStreamEndCapture(first, &graph));
  values.show("captured, and not run");
  std::size_t nodes = 0;
  cudaGraphGetNodes(graph, nullptr, &nodes);
  std::printf("%zu nodes\n", nodes);
  cudaGraphExec_t executable;
  SHOW(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(executable, second);
  values.show("launched three times");
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
  cudaEventDestroy(forked);
  cudaEventDestroy(joined);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
}

void add_in_own_stream(int* to, int extra) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int* zero = nullptr;
  cudaMallocAsync(&zero, sizeof(int), stream);
  cudaMemsetAsync(zero, 0, sizeof(int), stream);
  add<<<1, 1, 0, stream>>>(to, zero, extra);
  cudaFreeAsync(zero, stream);
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
}

int main() {
  const Integers values(4);
  capture_and_launch(values);
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) threads.emplace_back(add_in_own_stream, values.get() + i, 1000 * i);
  for (std::thread& thread : threads) thread.join();
  values.show("after four threads");
}
