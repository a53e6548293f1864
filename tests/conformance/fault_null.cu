#include "fault.cuh"

__global__ void store(int* target) { *target = 1; }

int main() {
  store<<<1, 1>>>(nullptr);
  show_aftermath();
}
