#include <cassert>

#include "fault.cuh"

__global__ void insist(int value) { assert(value == 1); }

int main() {
  insist<<<1, 1>>>(2);
  show_aftermath();
}
