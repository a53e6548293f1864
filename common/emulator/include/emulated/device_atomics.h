// Atomic operations. One emulated thread runs at a time, so plain code is atomic already; all that
// is needed is to tell the race detector so.
#pragma once

#include <stddef.h>

#include "device_intrinsics.h"
#include "device_threads.h"

namespace cuda_emulator::abi {

enum class AtomicKind { usual, in_block, exchange, compare_and_swap };

// Checks the access, and copies the value there into `old`.
void begin_atomic(void* address, size_t bytes, void* old, AtomicKind kind);
void end_atomic(void* address, size_t bytes, const void* updated);

template <typename T, typename Update>
EMULATED_INLINE T atomic(T* address, AtomicKind kind, Update update) {
  T old{};
  begin_atomic(address, sizeof old, &old, kind);
  const T updated = update(old);
  end_atomic(address, sizeof old, &updated);
  return old;
}

}  // namespace cuda_emulator::abi

// Only the types that CUDA has, so that an atomic on a byte fails to compile here too.
#define EMULATED_UPDATE(name, kind, T, expression, ...)                                         \
  EMULATED_INLINE T name(T* address, __VA_ARGS__) {                                             \
    return cuda_emulator::abi::atomic(address, cuda_emulator::abi::AtomicKind::kind,            \
                                      [=]([[maybe_unused]] T old) -> T { return expression; }); \
  }
#define EMULATED_SCOPES(name, kind, T, expression, ...)            \
  EMULATED_UPDATE(name, kind, T, expression, __VA_ARGS__)          \
  EMULATED_UPDATE(name##_system, kind, T, expression, __VA_ARGS__) \
  EMULATED_UPDATE(name##_block, in_block, T, expression, __VA_ARGS__)
#define EMULATED_ATOMIC(name, T, expression) EMULATED_SCOPES(name, usual, T, expression, T value)
#define EMULATED_EXCHANGE(T) EMULATED_SCOPES(atomicExch, exchange, T, value, T value)
#define EMULATED_SWAP(T)                          \
  EMULATED_SCOPES(atomicCAS, compare_and_swap, T, \
                  cuda_emulator::abi::select(old == expected, value, old), T expected, T value)

#define EMULATED_INTEGER_ATOMICS(T)              \
  EMULATED_ATOMIC(atomicAdd, T, old + value)     \
  EMULATED_EXCHANGE(T)                           \
  EMULATED_ATOMIC(atomicMin, T, min(old, value)) \
  EMULATED_ATOMIC(atomicMax, T, max(old, value)) \
  EMULATED_ATOMIC(atomicAnd, T, old& value)      \
  EMULATED_ATOMIC(atomicOr, T, old | value)      \
  EMULATED_ATOMIC(atomicXor, T, old ^ value)     \
  EMULATED_SWAP(T)

EMULATED_INTEGER_ATOMICS(int)
EMULATED_INTEGER_ATOMICS(unsigned)
EMULATED_INTEGER_ATOMICS(unsigned long long)
EMULATED_ATOMIC(atomicSub, int, old - value)
EMULATED_ATOMIC(atomicSub, unsigned, old - value)
EMULATED_ATOMIC(atomicMin, long long, min(old, value))
EMULATED_ATOMIC(atomicMax, long long, max(old, value))
EMULATED_ATOMIC(atomicAdd, float, old + value)
EMULATED_ATOMIC(atomicAdd, double, old + value)
EMULATED_EXCHANGE(float)
EMULATED_SWAP(unsigned short)
EMULATED_ATOMIC(atomicInc, unsigned, cuda_emulator::abi::select(old >= value, 0U, old + 1))
EMULATED_ATOMIC(atomicDec, unsigned, min(old - 1, value))

#undef EMULATED_INTEGER_ATOMICS
#undef EMULATED_SWAP
#undef EMULATED_EXCHANGE
#undef EMULATED_ATOMIC
#undef EMULATED_SCOPES
#undef EMULATED_UPDATE
