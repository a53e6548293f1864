// Between g++'s hooks, which are linked into the program, and the emulator's library. The gate
// holds the little that the hooks need to deal with most calls by themselves.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/runtime/events.hpp"
#include "emulator/runtime/program.hpp"

namespace cuda_emulator::abi {

struct Gate {
  std::uint64_t steps_left = ~std::uint64_t{0};
  AddressRange own_stack;  // Of the code that is running. Its variables are nobody else's concern.
  bool reports_steps = false;
};

// Starts diagnosis. The gate lasts as long as the process.
Gate* open_gate();
void on_step(const void* return_address, const void* stack);
void on_return();
void on_access(const void* address, std::size_t size, Use use, bool must_be_aligned,
               const void* return_address);
void on_volatile_access(const void* address, std::size_t size, Use use, const void* return_address);
void on_conversion_overflow();
void on_index_outside(const char* array_type, std::int32_t index);

}  // namespace cuda_emulator::abi
