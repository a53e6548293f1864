#include "fault.cuh"

__global__ void stop() { __trap(); }

int main() {
  stop<<<1, 1>>>();
  show_aftermath();
}
