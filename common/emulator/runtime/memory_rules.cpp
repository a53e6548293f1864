#include "emulator/runtime/memory_rules.hpp"

#include "emulator/runtime/machine.hpp"
#include "emulator/text.hpp"

namespace cuda_emulator {
namespace {

constexpr std::uintptr_t null_page_bytes = 1 << 20;

const char* verb(Use use) { return use == Use::read ? "reads" : "writes"; }

std::string place_in(const Allocation& allocation, std::uintptr_t address, std::size_t size) {
  const auto offset = static_cast<std::ptrdiff_t>(allocation.offset_of(address));
  const std::string bytes =
      size == 1 ? text("byte ", offset)
                : text("bytes ", offset, " to ", offset + static_cast<std::ptrdiff_t>(size) - 1);
  const bool named = !allocation.name.empty();
  return text(bytes, " of ", allocation.description(),
              named ? ", which has " + counted(allocation.size, "byte") : "");
}

[[noreturn]] void fault_out_of_bounds(const Allocation& allocation, std::uintptr_t address,
                                      std::size_t size, Use use) {
  const bool shared = allocation.space == Space::shared;
  const char* advice =
      "Check the index, the bounds test and the size in bytes. The memory next door is often "
      "unused, so this can go unnoticed for a long time.";
  if (shared) {
    advice =
        "Shared memory is indexed by a thread's place in its block, with the tile's own width. "
        "The size of an extern __shared__ array is the launch's third argument, in bytes.";
  } else if (machine.grid.thread() != nullptr) {
    advice =
        "Check the index, the size in bytes, and that threads beyond the edge of the data do "
        "nothing. A GPU often lets a small overrun pass, and corrupts whatever lies there.";
  }
  machine.fault_here(cudaErrorIllegalAddress, shared ? "shared-out-of-bounds" : "out-of-bounds",
                     shared ? "Out of bounds in shared memory" : "Out of bounds",
                     text(verb(use), " ", place_in(allocation, address, size)), advice,
                     life_story(allocation));
}

void check_extent(const Allocation& allocation, std::uintptr_t address, std::size_t size, Use use) {
  if (allocation.freed) {
    machine.fault_here(cudaErrorIllegalAddress, "use-after-free", "Use of freed memory",
                       text(verb(use), " ", allocation.description()),
                       "A pointer must not outlive the memory that it points to.",
                       life_story(allocation));
  }
  if (!allocation.holds(address, size)) fault_out_of_bounds(allocation, address, size, use);
}

void check_not_null(std::uintptr_t address, Use use) {
  if (address >= null_page_bytes) return;
  machine.fault_here(cudaErrorIllegalAddress, "null-pointer", "Use of a null pointer",
                     text(verb(use), " through it"), "The pointer was never given any memory.");
}

[[noreturn]] void fault_host_memory(const std::string& what, Use use, std::vector<Witness> story) {
  machine.fault_here(
      cudaErrorIllegalAddress, "host-memory-in-kernel", "A kernel uses host memory",
      text(verb(use), " ", what),
      "The GPU has its own memory. Copy the data into memory from cudaMalloc, and "
      "pass the kernel that pointer. Pass small things by value, never by reference.",
      std::move(story));
}

void check_untracked_in_kernel(std::uintptr_t address, std::size_t size, Use use) {
  check_not_null(address, use);
  if (use == Use::read && machine.program.is_read_only(address)) return;
  if (machine.allocations.is_registered(address, size)) return;
  // A __device__ or __constant__ variable has no margin, but what follows it is not the device's.
  const Allocation* variable = machine.allocations.preceding(address);
  if (variable != nullptr && !variable->storage &&
      variable->offset_of(address) < variable->size + 64) {
    fault_out_of_bounds(*variable, address, size, use);
  }
  if (machine.program.is_host_stack(address))
    fault_host_memory("a host function's variable", use, {});
  if (machine.program.is_global(address)) fault_host_memory("a host variable", use, {});
  machine.fault_here(cudaErrorIllegalAddress, "stray-address", "Out of bounds",
                     text(verb(use), " an address outside all device memory"),
                     "The index is far too large or negative, or the pointer was never set.");
}

}  // namespace

Allocation* check_host_access(std::uintptr_t address, std::size_t size, Use use) {
  Allocation* allocation = machine.allocations.find(address);
  if (allocation == nullptr) {
    check_not_null(address, use);
    return nullptr;
  }
  if (allocation->is_on_device() && allocation->space != Space::managed) {
    machine.fault_here(cudaErrorIllegalAddress, "device-memory-on-host",
                       "Host code uses device memory",
                       text(verb(use), " ", allocation->description()),
                       "A device pointer is an address in the GPU's memory. The host may pass it "
                       "to a kernel or to cudaMemcpy, but never follow it.",
                       life_story(*allocation));
  }
  check_extent(*allocation, address, size, use);
  return allocation;
}

Allocation* check_kernel_access(std::uintptr_t address, std::size_t size, Use use,
                                bool must_be_aligned) {
  Allocation* allocation = machine.allocations.find(address);
  if (allocation == nullptr) {
    check_untracked_in_kernel(address, size, use);
    return nullptr;
  }
  if (allocation->space == Space::heap && !machine.allocations.is_registered(address, size)) {
    fault_host_memory(allocation->description(), use, life_story(*allocation));
  }
  check_extent(*allocation, address, size, use);
  if (must_be_aligned && (address & (size - 1)) != 0) {
    machine.fault_here(cudaErrorMisalignedAddress, "misaligned-access", "Misaligned address",
                       text(verb(use), " ", place_in(*allocation, address, size)),
                       text("On a GPU a ", size, "-byte value must start at a multiple of ", size,
                            ". If rows are read in such pieces, pad the stride to match."));
  }
  if (allocation->space == Space::constant && use != Use::read) {
    machine.fault_here(cudaErrorIllegalAddress, "constant-write", "A kernel writes constant memory",
                       "writes " + allocation->name, "Only the host may, with cudaMemcpyToSymbol.");
  }
  return allocation;
}

Allocation* check_stream_access(const Work& work, std::uintptr_t address, std::size_t size) {
  Allocation* allocation = machine.allocations.find(address);
  if (allocation == nullptr || (!allocation->freed && allocation->holds(address, size))) {
    return allocation;
  }
  std::vector<Witness> witnesses = life_story(*allocation);
  witnesses.insert(witnesses.begin(), {describe(work.operation) + " uses it", work.operation.site});
  machine.device_fault(
      cudaErrorIllegalAddress,
      {"use-after-free", Severity::fault, "Memory is freed before a copy that uses it has run",
       witnesses, "Wait for an asynchronous copy before you let go of its buffers."});
  return nullptr;
}

void check_shared_total(const std::vector<Allocation*>& variables) {
  std::size_t total = machine.grid.launch().shared_bytes;
  for (const Allocation* variable : variables) total += variable->storage ? 0 : variable->size;
  if (total <= machine.grid.launch().shared_limit) return;
  machine.fault_here(cudaErrorLaunchOutOfResources, "invalid-launch", "Too much shared memory",
                     text("brings the block's total to ", counted(total, "byte")),
                     text("The limit is ", machine.grid.launch().shared_limit, "."));
}

void suspect_unwritten_read(const Allocation& allocation, std::size_t offset) {
  const bool shared = allocation.space == Space::shared;
  const char* cause = shared ? "unwritten-shared-read" : "unwritten-read";
  // The host reads a struct's padding all the time, which must not hide what a kernel does.
  if (machine.grid.thread() == nullptr) cause = "unwritten-host-read";
  if (!machine.is_new(cause)) return;
  machine.suspect_here(
      cause,
      shared ? "Read of shared memory that no thread wrote" : "Read of memory that nothing wrote",
      "reads " + place_in(allocation, address_of(allocation.bytes + offset), 1),
      shared ? "Shared memory starts out as junk in every block, so each element that is read must "
               "first be stored: the halo and its corners too, even where they lie off the board."
             : "New memory holds junk. It often happens to be zero, so this can seem to work.",
      life_story(allocation));
}

std::vector<Witness> life_story(const Allocation& allocation) {
  std::vector<Witness> story;
  if (!allocation.site.empty()) story.push_back({"allocated", allocation.site});
  if (!allocation.freed_at.empty()) story.push_back({"freed", allocation.freed_at});
  return story;
}

std::string describe(const Operation& operation) {
  // Timelines 1 and 2 are CUDA's own; the program's streams are numbered as it made them.
  // They start at 1, because "stream 0" is what people call the default stream.
  constexpr std::uint32_t first_created = 3;
  return text(operation.kind == OperationKind::kernel ? "kernel " : "", operation.name, " in ",
              operation.stream < first_created
                  ? "the default stream"
                  : text("your stream ", operation.stream - first_created + 1));
}

}  // namespace cuda_emulator
