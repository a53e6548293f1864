// The names that findings give to threads, blocks, queued work and memory.
#pragma once

#include <string>
#include <vector>

#include "emulator/runtime/events.hpp"
#include "emulator/runtime/findings.hpp"
#include "emulator/trace.hpp"

namespace cuda_emulator {

// For a program that counts on a wait that CUDA does not promise.
constexpr const char* stricter_than_a_gpu =
    " Today's GPUs would probably let this pass, since they wait in a call such as cudaFree or a "
    "copy of pageable memory. CUDA does not promise that, so the emulator is stricter on purpose.";

std::string describe(const Block& block);            // "kernel add, block (0, 0)"
std::string describe(ThreadId thread);               // "thread (1, 0)", "the host"
std::string describe(const Operation& operation);    // "cudaMemcpy in the default stream"
std::string describe(const Allocation& allocation);  // "tile", "a device allocation of 100 bytes"

// "bytes 4 to 7 of tile, which has 4 bytes"
std::string describe_part(const Allocation& allocation, std::uintptr_t address, std::size_t size);
// A kernel's instruction. If that lies in a library, the launch is the author's nearest line.
Site site_in(const Operation& kernel, std::uint32_t instruction);

// It has one actor, unless the access is the host's.
Scene scene_of(const Access& access, const Allocation& allocation);

// Where it was allocated and freed, as far as that is known.
std::vector<Witness> story_of(const Allocation& allocation);

// What either executor may find by itself.
Diagnosis barrier_divergence(const Block& block, std::vector<Witness> waiting);
Incident wrong_free(const Allocation& allocation, const char* how);
Incident unsupported(const std::string& what);

}  // namespace cuda_emulator
