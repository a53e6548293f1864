// The program's malloc and new, which the linker sends here (--wrap). Knowing their sizes, the
// runtime can refuse a copy that overruns one, and name it when a kernel is given it.
#include <cstdlib>
#include <new>

#include "emulator/runtime/describe.hpp"
#include "emulator/runtime/runtime.hpp"

using namespace cuda_emulator;

namespace {

void* noted(void* memory, std::size_t size, const void* caller) {
  if (memory == nullptr) return memory;
  Runtime& runtime = current_runtime();
  const std::lock_guard held(runtime.lock);
  auto& blocks = runtime.allocations.host_blocks;
  const std::uintptr_t start = address_of(memory);
  // A library may have freed what lay here.
  if (const auto* stale = runtime.allocations.host_block_at(start)) blocks.erase(stale->first);
  blocks.erase(blocks.lower_bound(start), blocks.lower_bound(start + size));
  blocks[start] = {Space::heap, size, {runtime.program.offset_of(caller)}};
  return memory;
}

void forget(void* pointer, const char* how) {
  Runtime& runtime = current_runtime();
  const std::lock_guard held(runtime.lock);
  if (runtime.allocations.host_blocks.erase(address_of(pointer)) != 0) return;
  if (const Allocation* cudas = runtime.allocations.find(pointer))
    runtime.findings.end_process(wrong_free(*cudas, how));
}

}  // namespace

extern "C" {

void* __wrap_malloc(std::size_t size) {
  return noted(std::malloc(size), size, __builtin_return_address(0));
}

void* __wrap_calloc(std::size_t count, std::size_t size) {
  return noted(std::calloc(count, size), count * size, __builtin_return_address(0));
}

void* __wrap_realloc(void* pointer, std::size_t size) {
  forget(pointer, "realloc");
  return noted(std::realloc(pointer, size), size, __builtin_return_address(0));
}

void __wrap_free(void* pointer) {
  forget(pointer, "free");
  std::free(pointer);
}

// operator new and delete. The standard library frees some small things by itself, unseen.
void* __wrap__Znwm(std::size_t size) {
  constexpr std::size_t smallest_array = 32;
  void* const memory = operator new(size);
  return size < smallest_array ? memory : noted(memory, size, __builtin_return_address(0));
}

void __wrap__ZdlPv(void* pointer) {
  forget(pointer, "delete");
  operator delete(pointer);
}

void __wrap__ZdlPvm(void* pointer, std::size_t /*size*/) { __wrap__ZdlPv(pointer); }

// operator new[] and delete[]
void* __wrap__Znam(std::size_t size) {
  return noted(operator new[](size), size, __builtin_return_address(0));
}

void __wrap__ZdaPv(void* pointer) {
  forget(pointer, "delete[]");
  operator delete[](pointer);
}

void __wrap__ZdaPvm(void* pointer, std::size_t /*size*/) { __wrap__ZdaPv(pointer); }

}  // extern "C"
