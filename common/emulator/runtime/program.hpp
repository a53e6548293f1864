// Where the emulated program lies in this process, and where in it execution stands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "emulator/trace.hpp"

namespace cuda_emulator {

struct AddressRange {
  std::uintptr_t begin = 0;
  std::size_t size = 0;

  bool contains(std::uintptr_t address) const { return address - begin < size; }
  std::uintptr_t end() const { return begin + size; }
};

inline std::uintptr_t address_of(const volatile void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

class Program {
 public:
  Program();

  // The call instruction before a return address, as the debug information counts.
  std::uint32_t offset_of(const void* return_address) const {
    return static_cast<std::uint32_t>(address_of(return_address) - load_address_ - 1);
  }
  bool has_code_at(const void* address) const { return code_.contains(address_of(address)); }
  AddressRange host_stack() const { return stack_; }
  bool is_host_stack(std::uintptr_t address) const { return stack_.contains(address); }
  bool is_global(std::uintptr_t address) const { return globals_.contains(address); }
  // String literals and constant tables, which nvcc copies to the device where they are used.
  bool is_read_only(std::uintptr_t address) const;

  // The program's part of the current call stack.
  Site here() const;
  // For a signal handler: whether the signal arrived in the program's code, not a library's.
  bool interrupted_own_code() const;
  // The start of the function that holds this address.
  static const void* function_at(const void* address);

 private:
  std::uintptr_t load_address_ = 0;
  AddressRange code_;
  AddressRange globals_;
  AddressRange stack_;
  std::vector<AddressRange> read_only_;
};

}  // namespace cuda_emulator
