// How a library that passes messages between processes tells the emulator of them.
//
// A message in flight is like a copy in a stream of its own: it begins after what the host has
// waited for, and is over only once the host waits for it. So races and overlap need no new rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "emulator/trace.hpp"

namespace cuda_emulator::control {

struct Message {
  OperationKind kind = OperationKind::send;
  std::string name;              // "MPI_Isend to rank 1"
  const void* buffer = nullptr;  // Null if its bytes do not lie side by side.
  std::size_t bytes = 0;
};

// The result is for end_message.
void* begin_message(const Message& message);
void end_message(void* begun);

Site current_site();
// For an error that the library finds. A first witness with no site is put at the current one.
[[noreturn]] void end_process_here(Diagnosis diagnosis);

}  // namespace cuda_emulator::control
