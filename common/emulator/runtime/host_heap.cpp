// The program's malloc and new, which the linker sends here (--wrap) so that host memory gets
// margins, junk and a quarantine too. Pointers from anywhere else pass through.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#include "emulator/runtime/machine.hpp"
#include "emulator/runtime/memory_rules.hpp"
#include "emulator/text.hpp"

using namespace cuda_emulator;

namespace {

// A whole call stack costs too much for the small allocations that a loop may make by the million.
Site site_for(std::size_t size, const void* caller) {
  constexpr std::size_t large = 1024;
  return size >= large ? machine.program.here() : Site{machine.program.offset_of(caller)};
}

void* allocate(std::size_t size, const void* caller) {
  machine.monitor.settle();
  Allocation* allocation = machine.allocations.allocate(Space::heap, size, site_for(size, caller));
  return allocation != nullptr ? allocation->bytes : nullptr;
}

const char* right_way_to_free(const Allocation& allocation) {
  if (allocation.freed) return "It has been freed already. Each allocation has one owner.";
  if (allocation.space == Space::pinned) return "Pinned memory is released with cudaFreeHost.";
  if (allocation.is_on_device()) return "Device memory is released with cudaFree.";
  return "This pointer is not the one that the allocation returned.";
}

// False if the pointer is not the emulator's.
bool release(void* pointer, const char* how, const void* caller) {
  Allocation* allocation = machine.allocations.find(pointer);
  if (allocation == nullptr) return false;
  machine.monitor.settle();
  if (allocation->space != Space::heap || allocation->freed || allocation->bytes != pointer) {
    machine.fault_here(cudaErrorInvalidValue, "wrong-free", "Memory is released the wrong way",
                       text("calls ", how, " on ", allocation->description()),
                       right_way_to_free(*allocation), life_story(*allocation));
  }
  machine.allocations.release(*allocation, site_for(allocation->size, caller));
  return true;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chose these names.
extern "C" {

void* __wrap_malloc(std::size_t size) { return allocate(size, __builtin_return_address(0)); }

void* __wrap_aligned_alloc(std::size_t alignment, std::size_t size) {
  if (alignment > Allocations::alignment) return std::aligned_alloc(alignment, size);
  return allocate(size, __builtin_return_address(0));
}

void* __wrap_calloc(std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) return nullptr;
  void* memory = allocate(bytes, __builtin_return_address(0));
  if (memory == nullptr) return nullptr;
  machine.allocations.find(memory)->mark_written(0, bytes);
  return std::memset(memory, 0, bytes);
}

void __wrap_free(void* pointer) {
  if (!release(pointer, "free", __builtin_return_address(0))) std::free(pointer);
}

void* __wrap_realloc(void* pointer, std::size_t size) {
  const void* const caller = __builtin_return_address(0);
  const Allocation* old = machine.allocations.find(pointer);
  if (pointer != nullptr && old == nullptr) return std::realloc(pointer, size);
  void* memory = allocate(size, caller);
  if (memory == nullptr || old == nullptr) return memory;
  machine.monitor.copy(nullptr, memory, pointer, std::min(size, old->size), caller);
  release(pointer, "realloc", caller);
  return memory;
}

// operator new and new[]
void* __wrap__Znwm(std::size_t size) {
  void* memory = allocate(size, __builtin_return_address(0));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* __wrap__Znam(std::size_t size) __attribute__((alias("__wrap__Znwm")));

// operator delete and delete[], without and with a size
void __wrap__ZdlPv(void* pointer) {
  if (!release(pointer, "delete", __builtin_return_address(0))) operator delete(pointer);
}
void __wrap__ZdaPv(void* pointer) __attribute__((alias("__wrap__ZdlPv")));
void __wrap__ZdlPvm(void* pointer, std::size_t /*size*/) {
  if (!release(pointer, "delete", __builtin_return_address(0))) operator delete(pointer);
}
void __wrap__ZdaPvm(void* pointer, std::size_t size) __attribute__((alias("__wrap__ZdlPvm")));

[[noreturn]] void __wrap___assert_fail(const char* condition, const char* /*file*/,
                                       unsigned /*line*/, const char* /*function*/) {
  machine.fault_here(cudaErrorAssert, "assertion-failed", "An assertion fails",
                     text("finds that `", condition, "` is false"), "");
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
