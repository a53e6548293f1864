// The host's own loads and stores. g++ compiles a checked program with the hooks of its thread
// sanitizer, and they are defined here.
#include <cstdint>

#include "emulator/ptx/ptx_executor.hpp"

using namespace cuda_emulator;

namespace {

const Allocations* watched = nullptr;

// A host that spins on a flag waits for a kernel in a way that the runtime cannot see.
void run_work_if_spinning(Runtime& runtime, std::uintptr_t address) {
  constexpr unsigned patience = 10'000;
  thread_local std::uintptr_t last = 0;
  thread_local unsigned repeats = 0;
  repeats = std::exchange(last, address) == address ? repeats + 1 : 0;
  if (repeats == patience) runtime.streams.run_all();
}

[[gnu::noinline]] void announce(Access access, const void* return_address) {
  ptx::PtxExecutor& executor = ptx::current_ptx_executor();
  Runtime& runtime = executor.runtime;
  const std::lock_guard held(runtime.lock);
  Allocation* const memory = runtime.allocations.find(access.address);
  if (memory == nullptr) return;
  if (executor.is_in_callback && memory->holds(access.address, access.size)) {
    // A stream's host function runs in that stream's time, and not in the host's.
    if (access.use != Use::read)
      memory->mark_written(memory->offset_of(access.address), access.size);
    return;
  }
  if (access.use != Use::write) run_work_if_spinning(runtime, access.address);
  access.instruction = runtime.program.offset_of(return_address);
  runtime.memory.announce(access);
}

[[gnu::always_inline]] inline void on_access(const volatile void* address, std::size_t size,
                                             Use use, Manner manner = Manner::plain) {
  if (watched == nullptr || !watched->may_be_cudas(address_of(address))) return;
  announce({.address = address_of(address), .size = size, .use = use, .manner = manner},
           __builtin_return_address(0));
}

}  // namespace

#define ACCESS_HOOKS(size)                                               \
  void __tsan_read##size(void* at) { on_access(at, size, Use::read); }   \
  void __tsan_write##size(void* at) { on_access(at, size, Use::write); } \
  void __tsan_volatile_read##size(void* at) {                            \
    on_access(at, size, Use::read, Manner::marked_volatile);             \
  }                                                                      \
  void __tsan_volatile_write##size(void* at) {                           \
    on_access(at, size, Use::write, Manner::marked_volatile);            \
  }

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define UPDATE_HOOK(bits, T, name, builtin)                   \
  T __tsan_atomic##bits##_##name(T* at, T value, int) {       \
    on_access(at, sizeof value, Use::atomic, Manner::atomic); \
    return builtin(at, value, __ATOMIC_SEQ_CST);              \
  }

#define SWAP_HOOK(bits, T, strength)                                                             \
  int __tsan_atomic##bits##_compare_exchange_##strength(T* at, T* expected, T value, int, int) { \
    on_access(at, sizeof value, Use::atomic, Manner::compare_and_swap);                          \
    return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST,             \
                                       __ATOMIC_SEQ_CST);                                        \
  }

#define ATOMIC_HOOKS(bits, T)                                \
  T __tsan_atomic##bits##_load(const T* at, int) {           \
    on_access(at, sizeof(T), Use::read, Manner::atomic);     \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);            \
  }                                                          \
  void __tsan_atomic##bits##_store(T* at, T value, int) {    \
    on_access(at, sizeof value, Use::write, Manner::atomic); \
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);           \
  }                                                          \
  UPDATE_HOOK(bits, T, exchange, __atomic_exchange_n)        \
  UPDATE_HOOK(bits, T, fetch_add, __atomic_fetch_add)        \
  UPDATE_HOOK(bits, T, fetch_sub, __atomic_fetch_sub)        \
  UPDATE_HOOK(bits, T, fetch_and, __atomic_fetch_and)        \
  UPDATE_HOOK(bits, T, fetch_or, __atomic_fetch_or)          \
  UPDATE_HOOK(bits, T, fetch_xor, __atomic_fetch_xor)        \
  UPDATE_HOOK(bits, T, fetch_nand, __atomic_fetch_nand)      \
  SWAP_HOOK(bits, T, strong)                                 \
  SWAP_HOOK(bits, T, weak)
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

// Each file that has hooks calls this before anything else of the program runs.
void __tsan_init() {
  current_runtime().start_diagnosing();
  watched = &current_runtime().allocations;
}

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)
ATOMIC_HOOKS(8, std::uint8_t)
ATOMIC_HOOKS(16, std::uint16_t)
ATOMIC_HOOKS(32, std::uint32_t)
ATOMIC_HOOKS(64, std::uint64_t)

void __tsan_read_range(void* at, std::size_t size) { on_access(at, size, Use::read); }
void __tsan_write_range(void* at, std::size_t size) { on_access(at, size, Use::write); }
void __tsan_vptr_update(void* at, void* /*value*/) { on_access(at, sizeof(void*), Use::write); }
void __tsan_atomic_thread_fence(int /*order*/) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int /*order*/) {}

// The linker sends the program's calls here (--wrap).
void* __wrap_memcpy(void* to, const void* from, std::size_t size) {
  if (size != 0) on_access(from, size, Use::read);
  if (size != 0) on_access(to, size, Use::write);
  return __builtin_memcpy(to, from, size);
}

void* __wrap_memset(void* to, int value, std::size_t size) {
  if (size != 0) on_access(to, size, Use::write);
  return __builtin_memset(to, value, size);
}

}  // extern "C"
