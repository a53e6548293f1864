// A fault ends a process's use of the device, so each kind of fault is a program of its own.
#pragma once

#include "show.cuh"

inline void show_aftermath() {
  void* pointer = nullptr;
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMalloc(&pointer, 4));
  SHOW(cudaPeekAtLastError());
}
