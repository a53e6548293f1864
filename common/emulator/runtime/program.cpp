#include "emulator/runtime/program.hpp"

#include <execinfo.h>
#include <link.h>
#include <sys/resource.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <span>

namespace cuda_emulator {

Program::Program() {
  dl_phdr_info executable{};
  // The first object is the executable.
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* first) {
        *static_cast<dl_phdr_info*>(first) = *object;
        return 1;
      },
      &executable);
  load_address_ = executable.dlpi_addr;
  for (const auto& segment : std::span(executable.dlpi_phdr, executable.dlpi_phnum)) {
    const AddressRange range{load_address_ + segment.p_vaddr, segment.p_memsz};
    const bool loaded = segment.p_type == PT_LOAD;
    if (loaded && (segment.p_flags & PF_X) != 0) code_ = range;
    if (loaded && (segment.p_flags & PF_W) != 0) globals_ = range;
    if ((loaded && (segment.p_flags & PF_W) == 0) || segment.p_type == PT_GNU_RELRO) {
      read_only_.push_back(range);
    }
  }

  // This runs before main(), so the program's frames will lie below this one or barely above it.
  constexpr std::size_t above = 64 << 10;
  constexpr std::size_t usual_limit = 8 << 20;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  const std::size_t below = std::min<std::size_t>(limit.rlim_cur, usual_limit);
  stack_ = {address_of(__builtin_frame_address(0)) - below, below + above};

  // backtrace() loads a library on first use, which a signal handler must not be left to do.
  here();
}

bool Program::is_read_only(std::uintptr_t address) const {
  return std::any_of(read_only_.begin(), read_only_.end(),
                     [&](const AddressRange& range) { return range.contains(address); });
}

Site Program::here() const {
  std::array<void*, 40> frames{};
  const int depth = backtrace(frames.data(), frames.size());
  Site site;
  for (const void* frame : std::span(frames.data(), depth)) {
    if (has_code_at(frame)) site.push_back(offset_of(frame));
  }
  return site;
}

bool Program::interrupted_own_code() const {
  // The unwinder marks the one frame that stopped at an instruction and not at a call.
  const void* interrupted = nullptr;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* found) {
        int is_interrupted = 0;
        const _Unwind_Ptr address = _Unwind_GetIPInfo(frame, &is_interrupted);
        if (is_interrupted == 0) return _URC_NO_REASON;
        *static_cast<const void**>(found) = reinterpret_cast<const void*>(address);
        return _URC_END_OF_STACK;
      },
      &interrupted);
  return has_code_at(interrupted);
}

const void* Program::function_at(const void* address) {
  return _Unwind_FindEnclosingFunction(const_cast<void*>(address));
}

}  // namespace cuda_emulator
