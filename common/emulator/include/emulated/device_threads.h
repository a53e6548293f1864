// A thread's coordinates, and the ways in which threads wait for and talk to each other.
#pragma once

#include "vector_types.h"

// To a program these are constant, which also keeps g++ from calling a hook for each read. That
// takes a type with no constructor, so the two sizes are uint3 here; it converts to dim3.
#ifndef CUDA_EMULATOR_RUNTIME
extern "C" const uint3 threadIdx, blockIdx, blockDim, gridDim;
#endif
constexpr int warpSize = 32;

// Always inlined, so that the return address that the emulator sees is the program's own line.
#define EMULATED_INLINE inline __attribute__((always_inline))

namespace cuda_emulator::abi {

enum class WarpOperation { sync, ballot, index, up, down, butterfly, match, active_mask };

// Returns how many threads of the block brought a true predicate.
int barrier(bool predicate);
unsigned long long warp_operation(WarpOperation operation, unsigned mask, unsigned long long value,
                                  int argument = 0, int width = warpSize);
void fence(bool reaches_other_blocks);
long long cycles();
void trap();

// As on a GPU, a value smaller than an int travels as an int.
template <typename T>
EMULATED_INLINE auto shuffle(WarpOperation operation, unsigned mask, T value, int argument,
                             int width) {
  union {
    unsigned long long bits;
    decltype(+value) typed;
  } both{};
  both.typed = value;
  both.bits = warp_operation(operation, mask, both.bits, argument, width);
  return both.typed;
}

}  // namespace cuda_emulator::abi

EMULATED_INLINE void __syncthreads() { cuda_emulator::abi::barrier(false); }
EMULATED_INLINE int __syncthreads_count(int predicate) {
  return cuda_emulator::abi::barrier(predicate != 0);
}
EMULATED_INLINE int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
EMULATED_INLINE int __syncthreads_and(int predicate) {
  return __syncthreads_count(predicate == 0) == 0;
}

EMULATED_INLINE void __syncwarp(unsigned mask = 0xFFFFFFFF) {
  warp_operation(cuda_emulator::abi::WarpOperation::sync, mask, 0);
}
EMULATED_INLINE unsigned __activemask() {
  return warp_operation(cuda_emulator::abi::WarpOperation::active_mask, 0xFFFFFFFF, 0);
}
EMULATED_INLINE unsigned __ballot_sync(unsigned mask, int predicate) {
  return warp_operation(cuda_emulator::abi::WarpOperation::ballot, mask, predicate != 0);
}
EMULATED_INLINE int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
EMULATED_INLINE int __all_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate == 0) == 0;
}
EMULATED_INLINE unsigned __match_any_sync(unsigned mask, unsigned long long value) {
  return warp_operation(cuda_emulator::abi::WarpOperation::match, mask, value);
}

template <typename T>
EMULATED_INLINE auto __shfl_sync(unsigned mask, T value, int lane, int width = warpSize) {
  return shuffle(cuda_emulator::abi::WarpOperation::index, mask, value, lane, width);
}
template <typename T>
EMULATED_INLINE auto __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  return shuffle(cuda_emulator::abi::WarpOperation::up, mask, value, delta, width);
}
template <typename T>
EMULATED_INLINE auto __shfl_down_sync(unsigned mask, T value, unsigned delta,
                                      int width = warpSize) {
  return shuffle(cuda_emulator::abi::WarpOperation::down, mask, value, delta, width);
}
template <typename T>
EMULATED_INLINE auto __shfl_xor_sync(unsigned mask, T value, int lane_mask, int width = warpSize) {
  return shuffle(cuda_emulator::abi::WarpOperation::butterfly, mask, value, lane_mask, width);
}

inline void __trap() { cuda_emulator::abi::trap(); }

inline void __threadfence() { cuda_emulator::abi::fence(true); }
inline void __threadfence_block() { cuda_emulator::abi::fence(false); }
inline void __threadfence_system() { cuda_emulator::abi::fence(true); }

// There is no GPU time here, only a counter that goes up. In a kernel, clock() reads it too.
inline long long clock64() { return cuda_emulator::abi::cycles(); }
inline void __nanosleep(unsigned /*nanoseconds*/) {}
