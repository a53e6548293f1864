// Order within and between streams, and events.
#include "show.cuh"

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

int main() {
  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaEvent_t untimed = nullptr;
  SHOW(cudaStreamCreate(&first));
  SHOW(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  SHOW(cudaEventCreate(&start));
  SHOW(cudaEventCreate(&end));
  SHOW(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));

  float milliseconds = 0;
  SHOW(cudaEventQuery(start));
  SHOW(cudaEventSynchronize(start));
  SHOW(cudaStreamWaitEvent(first, start));
  SHOW(cudaEventElapsedTime(&milliseconds, start, end));
  SHOW(cudaEventRecord(nullptr));

  const Integers number(1);
  SHOW(cudaEventRecord(start));
  append<<<1, 1, 0, first>>>(number.get(), 1);
  append<<<1, 1>>>(number.get(), 2);  // The default stream waits for `first`, and holds it up.
  append<<<1, 1, 0, first>>>(number.get(), 3);
  SHOW(cudaEventRecord(untimed, first));
  SHOW(cudaStreamWaitEvent(second, untimed));
  append<<<1, 1, 0, second>>>(number.get(), 4);
  SHOW(cudaEventRecord(untimed, second));
  SHOW(cudaStreamWaitEvent(first, untimed));  // This means the second record.
  append<<<1, 1, 0, first>>>(number.get(), 5);
  SHOW(cudaEventRecord(end, first));
  while (cudaEventQuery(end) == cudaErrorNotReady) {
  }
  SHOW(cudaStreamQuery(first));
  number.show("order");
  SHOW(cudaEventElapsedTime(&milliseconds, start, end));
  SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));

  // Pageable memory is staged, so it may be changed as soon as the call returns.
  int value = 6;
  SHOW(cudaMemcpyAsync(number.get(), &value, sizeof value, cudaMemcpyHostToDevice, first));
  value = 0;
  append<<<1, 1, 0, first>>>(number.get(), 7);
  SHOW(cudaStreamDestroy(first));  // Work that was queued still runs.
  SHOW(cudaDeviceSynchronize());
  number.show("staged");
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaStreamDestroy(second));
  for (cudaEvent_t event : {start, end, untimed}) SHOW(cudaEventDestroy(event));
}
