// What the rewriter turns CUDA's own syntax into. Programs do not name any of this themselves.
#pragma once

#include "runtime_types.h"
#include "vector_types.h"

namespace cuda_emulator::abi {

struct KernelCall {
  const char* name;
  const void* address;  // Somewhere inside the kernel's host-side function.
  unsigned max_threads;
  const void* body;  // A closure that holds the arguments.
  size_t body_size;
  void (*run)(void* body);
};

// `kernel<<<a, b>>>(x)` becomes `(configure(a, b), kernel(x))`, and the kernel's body becomes a
// closure that is handed to launch(). So C++ itself picks the overload and converts the arguments.
void configure(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t stream = nullptr);
void launch(const KernelCall& call);

template <typename Body>
__attribute__((noinline)) void launch(const char* name, unsigned max_threads, const Body& body) {
  static_assert(sizeof(Body) <= 4096, "a kernel's arguments may take 4096 bytes at most");
  launch(KernelCall{name, __builtin_return_address(0), max_threads, &body, sizeof body,
                    [](void* copy) { (*static_cast<Body*>(copy))(); }});
}

constexpr unsigned launch_bounds(unsigned max_threads = 1024, unsigned /*min_blocks*/ = 0) {
  return max_threads;
}

// The margins catch an index that strays outside the variable.
constexpr size_t shared_margin = 16384;

template <typename T>
struct SharedStorage {
  static_assert(sizeof(T) <= 48 * 1024, "a block has 48 KB of static shared memory at most");
  char before[shared_margin];
  alignas(256) T value;
  char after[shared_margin];
};

bool declare_shared(const volatile void* address, size_t bytes, const char* name);
void* dynamic_shared(const char* name);

template <typename Array>
auto* dynamic_shared_array(const char* name) {
  return &(*static_cast<Array*>(dynamic_shared(name)))[0];
}

enum class SymbolKind { device, constant, managed };
bool declare_symbol(const volatile void* address, size_t bytes, const char* name, SymbolKind kind);

}  // namespace cuda_emulator::abi
