// How a warp's accesses reach memory, and the observers.
#pragma once

#include <cstring>

#include "emulator/ptx/instruction.hpp"

namespace cuda_emulator::ptx {

struct AccessKind {
  std::size_t size = 0;
  Use use = Use::read;
  Manner manner = Manner::plain;
};

// The lanes that may use the same memory as the first. It faults if the first may not.
// The allocation is null for memory that is not watched, such as a thread's own.
struct Allowed {
  Lanes lanes = 0;
  Allocation* allocation = nullptr;
};
Allowed allow(Warp& warp, Lanes lanes, const Addresses& addresses, AccessKind kind);
void announce(Warp& warp, Allowed allowed, const Addresses& addresses, AccessKind kind,
              Lanes changing);

// `move(lanes)` moves the bytes, and returns the lanes that changed what was there.
template <typename Move>
[[gnu::always_inline]] inline void access(Warp& warp, Lanes lanes, const Addresses& addresses,
                                          AccessKind kind, const Move& move) {
  const bool is_checked = warp.block.grid->is_checked;
  while (lanes != 0) {
    const Allowed allowed = is_checked ? allow(warp, lanes, addresses, kind) : Allowed{lanes};
    const Lanes changing = move(allowed.lanes);
    if (allowed.allocation != nullptr) announce(warp, allowed, addresses, kind, changing);
    if (kind.manner != Manner::plain && changing == 0) warp.note_poll();
    lanes &= ~allowed.lanes;
  }
}

// For instructions that need not be fast. Each lane has `stride` bytes of `values`.
void load_bytes(Warp& warp, Lanes lanes, const Addresses& addresses, AccessKind kind, void* values,
                std::size_t stride);
void store_bytes(Warp& warp, Lanes lanes, const Addresses& addresses, AccessKind kind,
                 const void* values, std::size_t stride);

// What .relaxed, .release, .volatile and the scopes ask for. It adds the fence of a release.
Manner decode_ordering(Instruction& in, Manner otherwise);
void add_fence(Instruction& in, bool reaches_other_blocks);
// cp.async.mbarrier.arrive
void decode_copy_arrival(Instruction& in);

}  // namespace cuda_emulator::ptx
