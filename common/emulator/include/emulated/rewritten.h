// What the rewriter turns CUDA's own syntax into. Programs do not name any of this themselves.
#pragma once

#include "runtime_types.h"
#include "vector_types.h"

namespace cuda_emulator::abi {

// What a program may ask about a kernel before it has launched it.
struct KernelEntry {
  const void* place;  // Somewhere inside the kernel's host-side function.
  unsigned max_threads;
  size_t shared_bytes;  // Of the variables that are declared in the kernel itself.
};

bool declare_kernel(KernelEntry& entry, const void* place, unsigned max_threads);
int max_threads_of(const void* kernel);

// `Kernel` is a type that is local to one kernel. Naming the last two sets up the first, before
// main().
template <typename Kernel>
inline KernelEntry entry_of{};
template <typename Kernel>
inline const bool is_declared = declare_kernel(entry_of<Kernel>, Kernel::place(), Kernel::bounds());
template <typename Kernel, typename Variables>
inline const bool has_shared = (entry_of<Kernel>.shared_bytes += sizeof(Variables)) != 0;

struct KernelCall {
  const char* name;
  const void* address;  // Where its host-side function made this call.
  const KernelEntry& entry;
  const void* body;  // A closure that holds the arguments.
  size_t body_size;
  void (*run)(void* body);
};

// `kernel<<<a, b>>>(x)` becomes `(configure(a, b), kernel(x))`, and the kernel's body becomes a
// closure that is handed to launch(). So C++ itself picks the overload and converts the arguments.
void configure(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t stream = nullptr);
void launch(const KernelCall& call);

template <typename Kernel, typename Body>
__attribute__((noinline)) void launch(const char* name, const Body& body) {
  static_assert(sizeof(Body) <= 32768, "a kernel's arguments may take 32764 bytes at most");
  (void)is_declared<Kernel>;
  launch(KernelCall{name, __builtin_return_address(0), entry_of<Kernel>, &body, sizeof body,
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

// Both are 0 for what is no array, and `columns` for one that has not two dimensions.
struct ArrayShape {
  size_t element_bytes;
  size_t columns;
};

template <typename T>
constexpr ArrayShape shape_of{};
template <typename T, size_t count>
constexpr ArrayShape shape_of<T[count]>{sizeof(T), 0};
template <typename T, size_t rows, size_t columns>
constexpr ArrayShape shape_of<T[rows][columns]>{sizeof(T), columns};
template <typename T, size_t layers, size_t rows, size_t columns>
constexpr ArrayShape shape_of<T[layers][rows][columns]>{};

bool declare_shared(const volatile void* address, size_t bytes, const char* name, ArrayShape shape);
void* dynamic_shared(const char* name);

template <typename Array>
auto* dynamic_shared_array(const char* name) {
  return &(*static_cast<Array*>(dynamic_shared(name)))[0];
}

// g++ has no hook for a struct that a call takes straight from memory, or stores straight into it.
// These turn each into an ordinary copy.
template <typename T>
__attribute__((always_inline)) constexpr T loaded(const T& argument) {
  T copy = argument;
  return copy;
}
template <typename T, size_t count>
__attribute__((always_inline)) constexpr T* loaded(T (&argument)[count]) {
  return argument;
}
template <typename T>
__attribute__((always_inline)) constexpr T&& returned(T&& result) {
  return static_cast<T&&>(result);
}

enum class SymbolKind { device, constant, managed };
bool declare_symbol(const volatile void* address, size_t bytes, const char* name, SymbolKind kind);

}  // namespace cuda_emulator::abi
