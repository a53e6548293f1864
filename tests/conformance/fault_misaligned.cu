#include "fault.cuh"

__global__ void store(char* bytes) { *reinterpret_cast<int*>(bytes + 1) = 1; }

int main() {
  const Integers values(2);
  store<<<1, 1>>>(reinterpret_cast<char*>(values.get()));
  show_aftermath();
}
