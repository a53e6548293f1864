// Atomic functions, fences, and the barrier that lives in shared memory.
#include <algorithm>
#include <atomic>

#include "emulator/ptx/instructions/access.hpp"
#include "emulator/ptx/instructions/reals.hpp"

namespace cuda_emulator::ptx {
namespace {

struct Update {
  U64 old;
  U64 a;
  U64 b;
  Type type;
  bool is_in_shared;
};
using Apply = U64 (*)(const Update&);

U64 added(const Update& u) {
  if (u.type.is_integer()) return u.old + u.a;
  if (u.type.is_wide())
    return std::bit_cast<U64>(std::bit_cast<double>(u.old) + std::bit_cast<double>(u.a));
  if (u.type.is_small_real()) {
    const SmallReal format = SmallReal::of(u.type);
    const auto sum = [&](int by) {
      return format.narrow(format.widen(u.old >> by) + format.widen(u.a >> by)) << by;
    };
    return sum(0) | sum(16);
  }
  // In global memory, floats are added with subnormal numbers flushed to zero.
  const auto used = [&](float value) { return u.is_in_shared ? value : flushed(value); };
  const auto value = [&](U64 bits) { return used(std::bit_cast<float>(static_cast<U32>(bits))); };
  return std::bit_cast<U32>(canonical(used(value(u.old) + value(u.a))));
}

bool is_old_less(const Update& u) {
  const U64 sign = u.type.is_signed() ? U64{1} << (u.type.bits - 1) : 0;
  return (u.old ^ sign) < (u.a ^ sign);
}

Apply operation_of(Instruction& in) {
  constexpr std::array<Apply, 10> operations{
      added,
      [](const Update& u) { return u.old & u.a; },
      [](const Update& u) { return u.old | u.a; },
      [](const Update& u) { return u.old ^ u.a; },
      [](const Update& u) { return u.a; },
      [](const Update& u) { return u.old == u.a ? u.b : u.old; },
      [](const Update& u) { return u.old >= u.a ? 0 : u.old + 1; },
      [](const Update& u) { return u.old == 0 || u.old > u.a ? u.a : u.old - 1; },
      [](const Update& u) { return is_old_less(u) ? u.old : u.a; },
      [](const Update& u) { return is_old_less(u) ? u.a : u.old; }};
  const int index =
      in.which({"add", "and", "or", "xor", "exch", "cas", "inc", "dec", "min", "max"});
  if (index < 0 || (index > 0 && !in.type().is_integer())) in.refuse();
  return operations[index];
}

// Returns whether it changed anything.
template <typename T>
bool update_at(std::uintptr_t address, Apply apply, Update& update) {
  std::atomic_ref place(*reinterpret_cast<T*>(address));
  for (T old = place.load();;) {
    update.old = old;
    const auto fresh = static_cast<T>(apply(update));
    if (fresh == old) return false;
    if (place.compare_exchange_weak(old, fresh)) return true;
  }
}

// `a` and `b` are wide. Returns the old values, wide too.
Row add_update(Instruction& in, Pointer pointer, Type type, Manner manner, Apply apply, Row a,
               Row b) {
  const Row olds = in.names.scratch(true);
  const auto update_one = type.bits == 16   ? update_at<std::uint16_t>
                          : type.bits == 32 ? update_at<U32>
                                            : update_at<U64>;
  in.emit([=](Warp& warp, Lanes lanes) {
    Addresses addresses;
    pointer.resolve(warp, addresses);
    access(warp, lanes, addresses, {type.bytes(), Use::atomic, manner}, [&](Lanes some) {
      Lanes changing = 0;
      for_each_lane(some, [&](unsigned lane) {
        Update update{0, warp.row<U64>(a)[lane], warp.row<U64>(b)[lane], type,
                      warp.block.window.contains(addresses[lane])};
        if (update_one(addresses[lane], apply, update)) changing |= 1U << lane;
        warp.row<U64>(olds)[lane] = update.old;
      });
      return changing;
    });
  });
  return olds;
}

void decode_atomic(Instruction& in) {
  const std::size_t first = in.name() == "atom" ? 1 : 0;
  in.ignore({"noftz", "L2::"});
  const Type type = in.type();
  const Pointer pointer = in.pointer(in.operand(first), in.space());
  const Apply apply = operation_of(in);
  const auto wide = [&](std::size_t index) {
    return in.resized(in.source(index, type.bits == 16 ? u16 : type), true, false);
  };
  const Row a = wide(first + 1), b = in.has("cas") ? wide(first + 2) : a;
  Manner manner = decode_ordering(in, Manner::atomic);
  if (in.has("cas") && manner == Manner::atomic) manner = Manner::compare_and_swap;
  if (in.has("exch") && manner == Manner::atomic) manner = Manner::exchange;
  const Row old = add_update(in, pointer, type, manner, apply, a, b);
  if (first == 1) in.result(old);
}

void decode_fence(Instruction& in) {
  in.ignore({"sc", "acq_rel", "acquire", "release"});
  add_fence(in, in.which({"cta", "gl", "gpu", "sys"}) != 0);
}

// An mbarrier's 64 bits are opaque. These are ours.
struct Phase {
  U64 pending : 24;
  U64 expected : 24;
  U64 number : 16;
};

// `a` threads arrive, and `b` says whether they leave for good.
U64 arrived(const Update& u) {
  auto phase = std::bit_cast<Phase>(u.old);
  if (u.b != 0) phase.expected -= u.a;
  phase.pending -= u.a;
  if (phase.pending == 0) phase = {phase.expected, phase.expected, phase.number + 1U};
  return std::bit_cast<U64>(phase);
}

Row add_arrival(Instruction& in, const Operand& barrier, Row count, bool drops) {
  const Pointer pointer = in.pointer(barrier, in.space());
  add_fence(in, false);
  return add_update(in, pointer, u64, Manner::atomic, arrived, count,
                    in.names.constant(drops ? 1 : 0, true));
}

void decode_memory_barrier(Instruction& in) {
  in.ignore({"release", "acquire", "cta", "noComplete"});
  if (in.has("inval")) return static_cast<void>(in.space());
  if (in.has("pending_count")) {
    return in.result(
        in.map([](U64 state) -> U32 { return std::bit_cast<Phase>(state).pending; }, in.source(1)));
  }
  if (in.has("arrive") || in.has("arrive_drop")) {
    const Row count =
        in.operands() > 2 ? in.resized(in.source(2, u32), true, false) : in.names.constant(1, true);
    return in.result(add_arrival(in, in.operand(1), count, in.has("arrive_drop")));
  }
  if (in.has("init")) {
    const Row state = in.map(
        [](U32 count) {
          return std::bit_cast<U64>(Phase{count, count, 0});
        },
        in.source(1, u32));
    return in.emit([=, pointer = in.pointer(in.operand(0), in.space())](Warp& warp, Lanes lanes) {
      Addresses addresses;
      pointer.resolve(warp, addresses);
      store_bytes(warp, lanes, addresses, {8, Use::write}, warp.row<U64>(state), 8);
    });
  }
  if (!in.has("test_wait")) in.refuse();
  const Row now = in.names.scratch(true);
  in.emit([=, pointer = in.pointer(in.operand(1), in.space())](Warp& warp, Lanes lanes) {
    Addresses addresses;
    pointer.resolve(warp, addresses);
    load_bytes(warp, lanes, addresses, {8, Use::read, Manner::atomic}, warp.row<U64>(now), 8);
  });
  in.result(in.map(
      [by_parity = in.has("parity")](U64 state, U64 given) {
        const U64 number = std::bit_cast<Phase>(state).number;
        return truth(by_parity ? ((number ^ given) & 1) != 0
                               : number != std::bit_cast<Phase>(given).number);
      },
      now, in.source(2, u64)));
}

}  // namespace

// The copies are over, so this thread arrives for them now. Without .noinc it was not expected to.
void decode_copy_arrival(Instruction& in) {
  in.ignore({"arrive"});
  add_arrival(in, in.operand(0), in.names.constant(in.has("noinc") ? 1 : 0, true), false);
}

void add_atomics(InstructionSet& set) {
  set["atom"] = set["red"] = decode_atomic;
  set["membar"] = set["fence"] = decode_fence;
  set["mbarrier"] = decode_memory_barrier;
  set["nanosleep"] = [](Instruction& in) { in.emit([](Warp& warp, Lanes) { warp.note_poll(); }); };
}

}  // namespace cuda_emulator::ptx
