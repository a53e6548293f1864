// The functions that g++ calls from a program compiled with -fsanitize=thread,bounds and
// -fsanitize-coverage=trace-pc. The program is linked without the sanitizers' own libraries, so
// every load, store and branch of its unedited code arrives here.
//
// These are linked into the program itself: most calls end here, and a call into a shared library
// would take longer than they do.
#include <cstdint>

#include "emulator/source/gate.hpp"

using namespace cuda_emulator;

namespace {

// The function that calls __tsan_init takes a step first.
constinit abi::Gate unopened;
constinit abi::Gate* gate = &unopened;

inline void on_access(const void* pointer, std::size_t size, Use use, const void* return_address,
                      bool must_be_aligned) {
  if (gate->own_stack.contains(address_of(pointer))) return;
  abi::on_access(pointer, size, use, must_be_aligned, return_address);
}

inline void on_volatile_access(const void* pointer, std::size_t size, Use use,
                               const void* return_address) {
  if (gate->own_stack.contains(address_of(pointer))) return;
  abi::on_volatile_access(pointer, size, use, return_address);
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

// g++ calls this before any of the program's own code.
void __tsan_init() { gate = abi::open_gate(); }

void __sanitizer_cov_trace_pc() {
  if (--gate->steps_left == 0 || gate->reports_steps) {
    abi::on_step(__builtin_return_address(0), __builtin_dwarf_cfa());
  }
}

#define ACCESS_HOOKS(size)                                                      \
  void __tsan_read##size(const void* address) {                                 \
    on_access(address, size, Use::read, __builtin_return_address(0), true);     \
  }                                                                             \
  void __tsan_write##size(const void* address) {                                \
    on_access(address, size, Use::write, __builtin_return_address(0), true);    \
  }                                                                             \
  void __tsan_volatile_read##size(const void* address) {                        \
    on_volatile_access(address, size, Use::read, __builtin_return_address(0));  \
  }                                                                             \
  void __tsan_volatile_write##size(const void* address) {                       \
    on_volatile_access(address, size, Use::write, __builtin_return_address(0)); \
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
// Only a build for a debugger calls these two.
void __tsan_func_entry(const void* /*caller*/) {}
void __tsan_func_exit() { abi::on_return(); }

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
  abi::on_index_outside(report->array_type + 2 * sizeof(std::uint16_t),
                        static_cast<std::int32_t>(index));
}

void __ubsan_handle_float_cast_overflow(const void* /*report*/, std::uintptr_t /*value*/) {
  abi::on_conversion_overflow();
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
