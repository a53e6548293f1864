// Calling functions, and leaving them.
#include <cstring>

#include "emulator/ptx/instructions/services.hpp"

namespace cuda_emulator::ptx {
namespace {

std::vector<Slot> slots_in(Instruction& in, const Operand& list) {
  std::vector<Slot> slots;
  for (const Operand& name : list.parts) {
    const Variable* variable = in.names.find_variable(name.text);
    if (variable == nullptr || variable->space != StateSpace::parameter) in.refuse();
    slots.push_back(in.names.slot_of(*variable));
  }
  return slots;
}

void add_service_call(Instruction& in, Service service, const std::vector<Slot>& arguments,
                      const std::vector<Slot>& results) {
  in.emit([=](Warp& warp, Lanes lanes) {
    for_each_lane(lanes, [&](unsigned lane) {
      auto* const frame = reinterpret_cast<char*>(warp.frame_of(lane));
      ServiceArguments values{};
      std::size_t used = 0;
      for (const Slot& argument : arguments) {
        if (used + argument.bytes > sizeof values) break;
        std::memcpy(&values[used / sizeof(U64)], frame + argument.offset, argument.bytes);
        used += rounded_up(argument.bytes, sizeof(U64));
      }
      const U64 value = service(warp, lane, values);
      for (const Slot& result : results)
        std::memcpy(frame + result.offset, &value, std::min(result.bytes, sizeof value));
    });
  });
}

void add_call_through(Instruction& in, Row pointers, const std::vector<Slot>& arguments,
                      const std::vector<Slot>& results) {
  in.code.calls_through_pointers = true;
  in.emit([=](Warp& warp, Lanes lanes) {
    const U64* const pointer = warp.row<U64>(pointers);
    while (lanes != 0) {
      const U64 first = pointer[first_of(lanes)];
      const Code* callee = warp.block.grid->image.function_at(first);
      if (callee == nullptr) {
        warp.fault(lanes, cudaErrorIllegalAddress,
                   {"bad-function-pointer", "A kernel calls something that is no device function",
                    "makes the call",
                    "A pointer to a function, and an object with virtual functions, work on the "
                    "device only if device code made them."});
      }
      Lanes alike = 0;
      for_each_lane(lanes, [&](unsigned lane) { alike |= Lanes{pointer[lane] == first} << lane; });
      warp.call(alike, *callee, arguments, results);
      lanes &= ~alike;
    }
  });
}

// call (results), callee, (arguments)
void decode_call(Instruction& in) {
  in.ignore({"uni"});
  const std::size_t at = in.operand(0).kind == Operand::list ? 1 : 0;
  const std::vector<Slot> results = at == 1 ? slots_in(in, in.operand(0)) : std::vector<Slot>{};
  const std::vector<Slot> arguments =
      at + 1 < in.operands() ? slots_in(in, in.operand(at + 1)) : std::vector<Slot>{};
  const std::string& name = in.operand(at).text;
  if (in.names.find_register(name))
    return add_call_through(in, in.source(at, u64), arguments, results);
  if (const auto function = in.image.find_function(in.module, name)) {
    const Code* callee = *in.code.callees.insert(&in.image.code_of(*function)).first;
    return in.emit([=](Warp& warp, Lanes lanes) { warp.call(lanes, *callee, arguments, results); });
  }
  if (const Service service = find_service(name))
    return add_service_call(in, service, arguments, results);
  if (name.starts_with("__cudaCDP") || name.starts_with("cuda")) {
    throw Unsupported("this call of CUDA's runtime from a kernel (" + name + ")");
  }
  throw Unsupported("a call of " + plain_name(name) +
                    ", which none of the program's files defines");
}

void decode_return(Instruction& in) {
  in.ignore({"uni"});
  in.emit([](Warp& warp, Lanes lanes) { warp.return_from_call(lanes); });
}

void decode_trap(Instruction& in) {
  in.emit([](Warp& warp, Lanes lanes) {
    warp.fault(lanes, cudaErrorLaunchFailure,
               {"assertion-failed", "A kernel stops itself", "calls __trap()"});
  });
}

}  // namespace

void add_calls(InstructionSet& set) {
  set["call"] = decode_call;
  set["ret"] = decode_return;
  set["exit"] = [](Instruction& in) { in.emit([](Warp& warp, Lanes lanes) { warp.exit(lanes); }); };
  set["trap"] = set["brkpt"] = decode_trap;
}

}  // namespace cuda_emulator::ptx
