// Each kind of memory, and what the runtime says to wrong calls.
#include "show.cuh"

namespace {

int type_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, pointer);
  return attributes.type;
}

}  // namespace

__global__ void increment(int* values) { ++values[threadIdx.x]; }

void show_kinds() {
  int* pinned = nullptr;
  int* managed = nullptr;
  std::vector<int> pageable(1024);
  const Integers device(4);
  SHOW(cudaMallocHost(&pinned, 16));
  SHOW(cudaMallocManaged(&managed, 16));
  std::printf("types %d %d %d %d\n", type_of(pageable.data()), type_of(pinned),
              type_of(device.get()), type_of(managed));
  pinned[0] = managed[0] = 1;
  increment<<<1, 1>>>(pinned);
  increment<<<1, 1>>>(managed);
  SHOW(cudaDeviceSynchronize());
  std::printf("incremented %d %d\n", pinned[0], managed[0]);

  SHOW(cudaHostUnregister(pageable.data()));
  SHOW(cudaHostRegister(pageable.data(), 4096, cudaHostRegisterDefault));
  SHOW(cudaHostRegister(pageable.data(), 4096, cudaHostRegisterDefault));
  std::printf("registered type %d\n", type_of(pageable.data()));
  SHOW(cudaHostUnregister(pageable.data()));

  SHOW(cudaFree(nullptr));
  SHOW(cudaFree(pageable.data()));
  SHOW(cudaFree(device.get() + 1));
  SHOW(cudaFreeHost(pageable.data()));
  SHOW(cudaFreeHost(device.get()));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaFree(managed));
  SHOW(cudaFree(managed));
}

void show_copies() {
  int host[6] = {1, 2, 3, 4, 5, 6};
  const Integers device(6);
  SHOW(cudaMemset(device.get(), 0x101, 8));
  device.show("filled by bytes");
  SHOW(cudaMemset(host, 0, 8));
  SHOW(cudaMemcpy(device.get(), host, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device.get(), 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device.get(), host, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device.get(), host, 4, static_cast<cudaMemcpyKind>(7)));
  SHOW(cudaMemcpy(device.get() + 4, host, 12, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device.get(), host, 24, cudaMemcpyDefault));
  SHOW(cudaMemcpy(device.get(), device.get() + 4, 8, cudaMemcpyDeviceToDevice));
  device.show("copied");

  int* pitched = nullptr;
  std::size_t pitch = 0;
  SHOW(cudaMallocPitch(&pitched, &pitch, 8, 3));
  SHOW(cudaMemcpy2D(pitched, pitch, host, 8, 8, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(pitched, pitch, host, 4, 8, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device.get(), 4, pitched, pitch, 4, 3, cudaMemcpyDeviceToDevice));
  device.show("first column");
  SHOW(cudaFree(pitched));
}

int main() {
  void* pointer = &pointer;
  SHOW(cudaMalloc(&pointer, 0));
  std::printf("no bytes give null: %d\n", pointer == nullptr);
  SHOW(cudaMalloc(&pointer, std::size_t{1} << 50));
  SHOW(cudaSetDevice(99));
  show_kinds();
  show_copies();
}
