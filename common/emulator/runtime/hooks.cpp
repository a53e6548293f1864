// The functions that g++ calls from a program compiled with -fsanitize=thread,bounds and
// -fsanitize-coverage=trace-pc. The program is linked without the sanitizers' own libraries, so
// every load, store and branch of its unedited code arrives here.
#include <cstdint>
#include <cstring>

#include "emulated/device_atomics.h"
#include "emulator/runtime/machine.hpp"
#include "emulator/text.hpp"

using namespace cuda_emulator;

namespace {

inline void on_access(const void* pointer, std::size_t size, Use use, const void* return_address,
                      bool must_be_aligned) {
  const std::uintptr_t address = address_of(pointer);
  const bool is_own_variable = machine.grid.thread() != nullptr
                                   ? machine.grid.is_thread_stack(address)
                                   : machine.program.is_host_stack(address);
  if (!is_own_variable) machine.monitor.access(address, size, use, return_address, must_be_aligned);
}

// The start of what UndefinedBehaviorSanitizer passes for an index outside an array.
struct BoundsReport {
  const char* file;
  std::uint32_t line;
  std::uint32_t column;
  const char* array_type;  // Two 16-bit fields, then the name.
};

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): g++ chose these names.
extern "C" {

void __tsan_init() {
  if (machine.instrumented) return;
  machine.instrumented = true;
  machine.allocations.track(true, true);
  machine.streams.remember_work();
}

void __sanitizer_cov_trace_pc() {
  if (--machine.steps_left == 0) machine.out_of_steps();
  if (machine.options.record_paths && machine.grid.thread() != nullptr) {
    machine.counter.count_step(*machine.grid.thread(),
                               machine.program.offset_of(__builtin_return_address(0)));
  }
}

#define ACCESS_HOOKS(size)                                                   \
  void __tsan_read##size(const void* address) {                              \
    on_access(address, size, Use::read, __builtin_return_address(0), true);  \
  }                                                                          \
  void __tsan_write##size(const void* address) {                             \
    on_access(address, size, Use::write, __builtin_return_address(0), true); \
  }

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)

void __tsan_read_range(const void* address, std::size_t size) {
  on_access(address, size, Use::read, __builtin_return_address(0), false);
}
void __tsan_write_range(const void* address, std::size_t size) {
  on_access(address, size, Use::write, __builtin_return_address(0), false);
}
void __tsan_vptr_update(const void* address, const void* /*table*/) {
  on_access(address, sizeof(void*), Use::write, __builtin_return_address(0), false);
}
void __tsan_func_entry(const void* /*caller*/) {}
void __tsan_func_exit() {}

// The host's atomics, as in std::shared_ptr. There is one host thread, so plain code will do.
#define UPDATE_HOOK(bits, name, updated)                                             \
  std::uint##bits##_t __tsan_atomic##bits##_##name(std::uint##bits##_t* address,     \
                                                   std::uint##bits##_t value, int) { \
    const std::uint##bits##_t old = *address;                                        \
    *address = updated;                                                              \
    return old;                                                                      \
  }
#define COMPARE_HOOK(bits, name)                                                                 \
  bool __tsan_atomic##bits##_##name(std::uint##bits##_t* address, std::uint##bits##_t* expected, \
                                    std::uint##bits##_t value, int, int) {                       \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_RELAXED,        \
                                       __ATOMIC_RELAXED);                                        \
  }
#define ATOMIC_HOOKS(bits)                                                                  \
  std::uint##bits##_t __tsan_atomic##bits##_load(const std::uint##bits##_t* address, int) { \
    return *address;                                                                        \
  }                                                                                         \
  UPDATE_HOOK(bits, store, value)                                                           \
  UPDATE_HOOK(bits, exchange, value)                                                        \
  UPDATE_HOOK(bits, fetch_add, old + value)                                                 \
  UPDATE_HOOK(bits, fetch_sub, old - value)                                                 \
  UPDATE_HOOK(bits, fetch_and, old& value)                                                  \
  UPDATE_HOOK(bits, fetch_or, old | value)                                                  \
  UPDATE_HOOK(bits, fetch_xor, old ^ value)                                                 \
  COMPARE_HOOK(bits, compare_exchange_strong)                                               \
  COMPARE_HOOK(bits, compare_exchange_weak)

ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)
void __tsan_atomic_thread_fence(int /*order*/) {}
void __tsan_atomic_signal_fence(int /*order*/) {}

// This sees what the other hooks cannot: local and constant arrays, and an index that leaves its
// row but not its array. Some right programs do the last on purpose, so it is only a suspicion.
void __ubsan_handle_out_of_bounds(const BoundsReport* report, std::uintptr_t index) {
  if (!machine.is_new("index-outside-array")) return;
  machine.suspect_here(
      "index-outside-array", "Index outside an array",
      text("uses index ", static_cast<std::int32_t>(index), " in an array of type ",
           report->array_type + 2 * sizeof(std::uint16_t)),
      "An array of n elements has the indices 0 to n - 1.");
}

// g++ puts no hooks in these three, so the linker sends the program's calls here (--wrap).
void* __wrap_memmove(void* to, const void* from, std::size_t size) {
  const void* const caller = __builtin_return_address(0);
  if (machine.grid.thread() == nullptr) {
    machine.monitor.copy(nullptr, to, from, size, caller);
    return to;
  }
  if (size == 0) return to;
  on_access(from, size, Use::read, caller, false);
  on_access(to, size, Use::write, caller, false);
  return std::memmove(to, from, size);
}
void* __wrap_memcpy(void* to, const void* from, std::size_t size)
    __attribute__((alias("__wrap_memmove")));
void* __wrap_memset(void* to, int value, std::size_t size) {
  if (size != 0) on_access(to, size, Use::write, __builtin_return_address(0), false);
  return std::memset(to, value, size);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

void cuda_emulator::abi::begin_atomic(void* address, std::size_t bytes, void* old) {
  machine.kernel_thread("An atomic function");
  if (machine.instrumented) {
    machine.monitor.access(address_of(address), bytes, Use::atomic, __builtin_return_address(0),
                           true);
  }
  std::memcpy(old, address, bytes);
}

void cuda_emulator::abi::end_atomic(void* address, std::size_t bytes, const void* updated) {
  std::memcpy(address, updated, bytes);
}
