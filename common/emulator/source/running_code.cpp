// The entry points that a program's code reaches as it runs: accesses, atomics and waits.
#include <cmath>
#include <cstring>
#include <ctime>

#include "emulated/device_atomics.h"
#include "emulated/rewritten.h"
#include "emulator/source/source_executor.hpp"

using namespace cuda_emulator;

// For a debugger, since a store is judged only at the next event.
extern "C" {
const void* cuda_emulator_latest_store = nullptr;
}

namespace {

using cuda_emulator::abi::AtomicKind;

void announce(const SourceExecutor& executor, const void* address, std::size_t size, Use use,
              bool must_be_aligned, const void* return_address, Manner manner = Manner::plain) {
  Runtime& runtime = executor.runtime;
  runtime.memory.announce({executor.running(), address_of(address), size, use,
                           runtime.program.offset_of(return_address), must_be_aligned, nullptr,
                           nullptr, manner});
  if (use == Use::write) cuda_emulator_latest_store = return_address;
}

void announce_range(const SourceExecutor& executor, const void* address, std::size_t size, Use use,
                    const void* return_address) {
  if (size == 0 || executor.gate.own_stack.contains(address_of(address))) return;
  announce(executor, address, size, use, false, return_address);
}

Manner manner_of(AtomicKind kind) {
  switch (kind) {
    case AtomicKind::in_block: return Manner::atomic_in_block;
    case AtomicKind::exchange: return Manner::exchange;
    case AtomicKind::compare_and_swap: return Manner::compare_and_swap;
    default: return Manner::atomic;
  }
}

}  // namespace

void cuda_emulator::abi::on_access(const void* address, std::size_t size, Use use,
                                   bool must_be_aligned, const void* return_address) {
  announce(current_executor(), address, size, use, must_be_aligned, return_address);
}

void cuda_emulator::abi::on_volatile_access(const void* address, std::size_t size, Use use,
                                            const void* return_address) {
  SourceExecutor& executor = current_executor();
  const bool is_poll = use == Use::read && !executor.running().is_host();
  if (is_poll) executor.yield_if_spinning(address);
  announce(executor, address, size, use, true, return_address, Manner::marked_volatile);
  if (is_poll) executor.note_poll(address, size);
}

void cuda_emulator::abi::on_step(const void* return_address, const void* stack) {
  SourceExecutor& executor = current_executor();
  if (executor.gate.steps_left == 0) executor.fault_endless();
  executor.note_step(executor.runtime.program.offset_of(return_address), address_of(stack));
}

// A store is judged once it has been made. This is the last moment at which its variables exist.
void cuda_emulator::abi::on_return() { current_runtime().observer().on_stores_done(); }

void cuda_emulator::abi::begin_atomic(void* address, std::size_t bytes, void* old,
                                      AtomicKind kind) {
  SourceExecutor& executor = current_executor();
  executor.kernel_thread("An atomic function");
  executor.yield_if_spinning(address);
  if (executor.runtime.is_diagnosing()) {
    announce(executor, address, bytes, Use::atomic, true, __builtin_return_address(0),
             manner_of(kind));
    cuda_emulator_latest_store = __builtin_return_address(0);
  }
  executor.note_poll(address, bytes);
  std::memcpy(old, address, bytes);
}

void cuda_emulator::abi::end_atomic(void* address, std::size_t bytes, const void* updated) {
  std::memcpy(address, updated, bytes);
  // What it has seen may order the thread's very next read.
  current_runtime().observer().on_stores_done();
}

void cuda_emulator::abi::fence(bool reaches_other_blocks) {
  SourceExecutor& executor = current_executor();
  const ThreadId thread = executor.kernel_thread("A fence").id;
  if (!executor.runtime.is_diagnosing()) return;
  Observer& observer = executor.runtime.observer();
  observer.on_stores_done();
  observer.on_fence({*thread.block, thread.warp(), 1U << thread.lane(), reaches_other_blocks});
}

long long cuda_emulator::abi::cycles() {
  constexpr long long between_two_looks = 1000;
  return current_executor().cycles += between_two_looks;
}

long long cuda_emulator::abi::saturated(float whole, long long least, long long most,
                                        long long for_nan) {
  if (std::isnan(whole)) return for_nan;
  if (whole <= static_cast<float>(least)) return least;
  return whole >= static_cast<float>(most) ? most : static_cast<long long>(whole);
}

int cuda_emulator::abi::barrier(bool predicate) {
  SourceExecutor& executor = current_executor();
  Thread& thread = executor.kernel_thread("__syncthreads()");
  thread.value = predicate ? 1 : 0;
  executor.wait(Thread::State::at_barrier, __builtin_return_address(0));
  return static_cast<int>(thread.result);
}

unsigned long long cuda_emulator::abi::warp_operation(WarpOperation operation, unsigned mask,
                                                      unsigned long long value, int argument,
                                                      int width) {
  SourceExecutor& executor = current_executor();
  Thread& thread = executor.kernel_thread("A warp operation");
  const bool width_is_valid = width > 0 && width <= device::warp_size && (width & (width - 1)) == 0;
  if ((mask >> thread.lane() & 1) == 0 || !width_is_valid) executor.fault_warp_operation();
  thread.operation = operation;
  thread.mask = mask;
  thread.value = value;
  thread.argument = argument;
  thread.width = width;
  executor.wait(Thread::State::in_warp_operation, __builtin_return_address(0));
  return thread.result;
}

bool cuda_emulator::abi::declare_shared(const volatile void* address, std::size_t bytes,
                                        const char* name, ArrayShape shape) {
  const SourceExecutor& executor = current_executor();
  Runtime& runtime = executor.runtime;
  if (!runtime.is_diagnosing()) return true;
  Allocation* variable = runtime.allocations.find(address);
  if (variable == nullptr) {
    variable = &runtime.allocations.adopt(Space::shared, address, bytes, shared_margin, name);
    variable->element_bytes = shape.element_bytes;
    variable->columns = shape.columns;
  }
  if (const Block* block = executor.running().block) {
    runtime.observer().on_shared_declared(*block, *variable);
  }
  return true;
}

void* cuda_emulator::abi::dynamic_shared(const char* name) {
  SourceExecutor& executor = current_executor();
  Runtime& runtime = executor.runtime;
  Allocation& memory = runtime.dynamic_shared_memory();
  const Block* block = executor.running().block;
  if (runtime.is_diagnosing() && block != nullptr && !executor.block_has_named_dynamic_shared) {
    executor.block_has_named_dynamic_shared = true;
    memory.name = name;
    runtime.observer().on_shared_declared(*block, memory);
  }
  return memory.bytes;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chose these names.
extern "C" {

// g++ puts no hooks in these three, so the linker sends the program's calls here (--wrap).
void* __wrap_memmove(void* to, const void* from, std::size_t size) {
  const void* const caller = __builtin_return_address(0);
  const SourceExecutor& executor = current_executor();
  if (executor.running().is_host()) {
    Runtime& runtime = executor.runtime;
    runtime.memory.copy(nullptr, to, from, size, runtime.program.offset_of(caller));
    return to;
  }
  announce_range(executor, from, size, Use::read, caller);
  announce_range(executor, to, size, Use::write, caller);
  return size == 0 ? to : std::memmove(to, from, size);
}
void* __wrap_memcpy(void* to, const void* from, std::size_t size)
    __attribute__((alias("__wrap_memmove")));
void* __wrap_memset(void* to, int value, std::size_t size) {
  announce_range(current_executor(), to, size, Use::write, __builtin_return_address(0));
  return std::memset(to, value, size);
}

std::clock_t __wrap_clock() {
  return current_executor().running().is_host() ? std::clock() : cuda_emulator::abi::cycles();
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
