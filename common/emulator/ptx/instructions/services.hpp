// The functions that the driver gives to device code: printf, assert, malloc and free.
#pragma once

#include <array>
#include <string_view>

#include "emulator/ptx/instruction.hpp"

namespace cuda_emulator::ptx {

// An argument of over 8 bytes takes several of these.
using ServiceArguments = std::array<U64, 6>;
using Service = U64 (*)(Warp& warp, unsigned lane, const ServiceArguments& arguments);

// Hands a thread a pointer or a handle, with the same checks as its own stores.
void store_result(Warp& warp, unsigned lane, U64 address, U64 value);

// Null if there is none of that name.
Service find_service(std::string_view name);
Service find_runtime_service(std::string_view name);

}  // namespace cuda_emulator::ptx
