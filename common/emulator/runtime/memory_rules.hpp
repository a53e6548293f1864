// Which code may touch which memory. Each check returns the allocation that holds the bytes, or
// null for memory that is allowed but not tracked. A forbidden access is a fault.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "emulator/runtime/allocations.hpp"
#include "emulator/runtime/monitor.hpp"
#include "emulator/runtime/streams.hpp"

namespace cuda_emulator {

Allocation* check_host_access(std::uintptr_t address, std::size_t size, Use use);
Allocation* check_kernel_access(std::uintptr_t address, std::size_t size, Use use,
                                bool must_be_aligned);
// For a copy whose turn has come. Its bounds were checked when it was issued.
Allocation* check_stream_access(const Work& work, std::uintptr_t address, std::size_t size);

void check_shared_total(const std::vector<Allocation*>& variables);
void suspect_unwritten_read(const Allocation& allocation, std::size_t offset);

// Where it was allocated and freed, as far as that is known.
std::vector<Witness> life_story(const Allocation& allocation);
// "kernel step_kernel in stream 2", "cudaMemcpy in the default stream".
std::string describe(const Operation& operation);

}  // namespace cuda_emulator
