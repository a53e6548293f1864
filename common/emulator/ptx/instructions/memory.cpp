// Loads, stores and addresses.
#include <algorithm>

#include "emulator/ptx/instructions/access.hpp"

namespace cuda_emulator::ptx {
namespace {

// One load or store, of one value or of a short vector.
struct Transfer {
  Pointer pointer;
  AccessKind kind;
  std::array<Row, 4> rows{};
  unsigned count = 1;
};

template <typename Visit>
[[gnu::always_inline]] inline void each_of(Lanes lanes, const Visit& visit) {
  if (lanes != all_lanes) return for_each_lane(lanes, visit);
  for (unsigned lane = 0; lane < lane_count; ++lane) visit(lane);
}

template <typename Stored>
using Held = std::conditional_t<sizeof(Stored) == 8, U64, U32>;

// A signed type keeps its sign.
template <typename Stored>
Held<Stored> widened(Stored value) {
  return value;  // NOLINT(bugprone-signed-char-misuse)
}

template <typename Stored>
void add_load(Instruction& in, const Transfer& load) {
  if (load.pointer.origin == Pointer::arguments && load.count == 1) {
    return in.emit([=](Warp& warp, Lanes lanes) {
      Stored value;
      std::memcpy(&value, &warp.block.grid->arguments[load.pointer.offset], sizeof value);
      auto* const to = warp.row<Held<Stored>>(load.rows[0]);
      each_of(lanes, [&](unsigned lane) { to[lane] = widened(value); });
    });
  }
  in.emit([=](Warp& warp, Lanes lanes) {
    Addresses addresses;
    load.pointer.resolve(warp, addresses);
    access(warp, lanes, addresses, load.kind, [&](Lanes some) {
      for (unsigned i = 0; i < load.count; ++i) {
        auto* const to = warp.row<Held<Stored>>(load.rows[i]);
        each_of(some, [&](unsigned lane) {
          to[lane] = widened(reinterpret_cast<const Stored*>(addresses[lane])[i]);
        });
      }
      return Lanes{0};
    });
  });
}

template <typename Stored>
void add_store(Instruction& in, const Transfer& store) {
  in.emit([=](Warp& warp, Lanes lanes) {
    Addresses addresses;
    store.pointer.resolve(warp, addresses);
    access(warp, lanes, addresses, store.kind, [&](Lanes some) {
      Lanes changing = 0;
      for (unsigned i = 0; i < store.count; ++i) {
        const auto* const from = warp.row<Held<Stored>>(store.rows[i]);
        each_of(some, [&](unsigned lane) {
          Stored& place = reinterpret_cast<Stored*>(addresses[lane])[i];
          changing |= Lanes{place != static_cast<Stored>(from[lane])} << lane;
          place = from[lane];
        });
      }
      return changing;
    });
  });
}

// Another host thread must see all of such an access or none: libraries pack a flag with its value.
void add_indivisible(Instruction& in, const Transfer& transfer, unsigned element_bytes) {
  in.emit([=](Warp& warp, Lanes lanes) {
    static std::mutex lock;
    const std::lock_guard held(lock);
    Addresses addresses;
    transfer.pointer.resolve(warp, addresses);
    PerLane<std::array<char, 32>> values{};
    const bool reads = transfer.kind.use == Use::read;
    if (reads) load_bytes(warp, lanes, addresses, transfer.kind, values.data(), sizeof values[0]);
    for (unsigned i = 0; i < transfer.count; ++i) {
      const Row row = transfer.rows[i];
      for_each_lane(lanes, [&](unsigned lane) {
        char* const in_row = warp.row<char>(row) + lane * (row.is_wide ? 8 : 4);
        char* const in_memory = &values[lane][i * element_bytes];
        std::memcpy(reads ? in_row : in_memory, reads ? in_memory : in_row, element_bytes);
      });
    }
    if (!reads) store_bytes(warp, lanes, addresses, transfer.kind, values.data(), sizeof values[0]);
  });
}

void decode_transfer(Instruction& in) {
  const bool stores = in.name() == "st";
  in.ignore({"nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt", "v2", "v4", "L1::", "L2::"});
  const Type type = in.type();
  const auto values = in.parts(in.operand(stores ? 1 : 0));
  Transfer transfer{in.pointer(in.operand(stores ? 0 : 1), in.space()),
                    {type.bytes() * values.size(), stores ? Use::write : Use::read,
                     decode_ordering(in, Manner::plain)}};
  if (values.size() > transfer.rows.size() || values.size() == 3) in.refuse();
  transfer.count = values.size();
  for (unsigned i = 0; i < transfer.count; ++i) {
    transfer.rows[i] = stores ? in.raw_source(*values[i], type) : in.target(*values[i], type);
  }
  if (transfer.count > 1 && type.bits >= 32 && transfer.kind.manner != Manner::plain) {
    return add_indivisible(in, transfer, type.bytes());
  }
  const auto add = [&]<typename Stored>(Stored) {
    if (stores) return add_store<Stored>(in, transfer);
    if constexpr (sizeof(Stored) < 4) {
      if (type.is_signed()) return add_load<std::make_signed_t<Stored>>(in, transfer);
    }
    add_load<Stored>(in, transfer);
  };
  if (type.bits == 8) add(std::uint8_t{});
  if (type.bits == 16) add(std::uint16_t{});
  if (type.bits == 32) add(U32{});
  if (type.bits == 64) add(U64{});
}

// Only shared memory has addresses of its own: offsets in the block's window.
void decode_convert_address(Instruction& in) {
  const Row address = in.source(1, u64);
  const bool to_offset = in.has("to");
  if (in.space() != StateSpace::shared) return in.result(address);
  in.result(in.produce<U64>([=](const Warp& warp, U64* values) {
    const U64 shift = to_offset ? -warp.block.window.begin : warp.block.window.begin;
    for (unsigned lane = 0; lane < lane_count; ++lane)
      values[lane] = warp.row<U64>(address)[lane] + shift;
  }));
}

StateSpace space_at(const Warp& warp, U64 address) {
  Grid& grid = *warp.block.grid;
  if (warp.block.window.contains(address)) return StateSpace::shared;
  if (warp.block.stacks.contains(address)) return StateSpace::local;
  if (address - address_of(grid.arguments.data()) < grid.arguments.size())
    return StateSpace::parameter;
  const std::lock_guard held(grid.lock);
  const Allocation* allocation = grid.runtime.allocations.find(address);
  return allocation != nullptr && allocation->space == Space::constant ? StateSpace::constant
                                                                       : StateSpace::global;
}

void decode_is_in_space(Instruction& in) {
  in.result(in.produce<U32>(
      [address = in.source(1, u64), space = in.space()](const Warp& warp, U32* values) {
        for (unsigned lane = 0; lane < lane_count; ++lane)
          values[lane] = truth(space_at(warp, warp.row<U64>(address)[lane]) == space);
      }));
}

// The copy is made at once, which is the earliest that a GPU may make it.
void decode_asynchronous_copy(Instruction& in) {
  if (!in.has("async")) in.refuse();
  if (in.which({"commit_group", "wait_group", "wait_all"}) >= 0) return;
  if (in.has("mbarrier")) return decode_copy_arrival(in);
  in.ignore({"ca", "cg", "shared", "shared::cta", "global"});
  const bool has_hint = in.has("L2::cache_hint");
  in.ignore({"L2::"});
  const Pointer to = in.pointer(in.operand(0), StateSpace::shared),
                from = in.pointer(in.operand(1), StateSpace::global);
  const std::size_t size = in.literal(2);
  if (size > 16) in.refuse();
  const Operand& fourth = in.operand(in.operands() > (has_hint ? 4U : 3U) ? 3 : 2);
  Row given = in.source(fourth, u32);
  if (in.names.is_predicate(fourth.text))
    given = in.map([=](U32 ignores) { return ~ignores & static_cast<U32>(size); }, given);
  in.emit([=](Warp& warp, Lanes lanes) {
    PerLane<std::array<char, 16>> values{};
    Addresses addresses;
    from.resolve(warp, addresses);
    Lanes whole = 0;
    for_each_lane(lanes, [&](unsigned lane) {
      // The rest is zeros.
      const U32 bytes = warp.row<U32>(given)[lane];
      if (bytes == size) whole |= 1U << lane;
      for (U32 i = 0; bytes < size && i < bytes; ++i, ++addresses[lane]) {
        load_bytes(warp, 1U << lane, addresses, {1}, &values[0][i], sizeof values[0]);
      }
    });
    load_bytes(warp, whole, addresses, {size}, values.data(), sizeof values[0]);
    to.resolve(warp, addresses);
    store_bytes(warp, lanes, addresses, {size, Use::write}, values.data(), sizeof values[0]);
  });
}

void decode_hint(Instruction& in) {
  in.ignore({"global", "local", "L1", "L2", "L1::", "L2::", "fractional", "range", "cvt"});
  if (in.name() == "createpolicy") in.result(in.names.constant(0, true));
}

}  // namespace

void add_memory(InstructionSet& set) {
  set["ld"] = set["ldu"] = set["st"] = decode_transfer;
  set["cvta"] = decode_convert_address;
  set["isspacep"] = decode_is_in_space;
  set["cp"] = decode_asynchronous_copy;
  for (const char* name : {"prefetch", "prefetchu", "applypriority", "createpolicy"})
    set[name] = decode_hint;
}

}  // namespace cuda_emulator::ptx
