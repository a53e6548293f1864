// CUDA's calls report failure by returning a code, which is easy to drop. This makes it loud.
#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

// Throws std::runtime_error, naming the call and its line, unless the call returns cudaSuccess.
#define CUDA_CHECK(...) ::life::check_cuda((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace life {

inline void check_cuda(cudaError_t status, const char* call, const char* file, int line) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + call +
                           " failed: " + cudaGetErrorString(status));
}

}  // namespace life
