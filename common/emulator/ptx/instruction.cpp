#include "emulator/ptx/instruction.hpp"

#include <algorithm>
#include <string>

namespace cuda_emulator::ptx {

void Pointer::resolve(const Warp& warp, Addresses& addresses) const {
  U64 start = offset;
  if (origin == window) start += warp.block.window.begin;
  if (origin == arguments) start += address_of(warp.block.grid->arguments.data());
  if (origin == frame) {
    for (unsigned lane = 0; lane < lane_count; ++lane)
      addresses[lane] = warp.frame_of(lane) + start;
  } else if (!base) {
    addresses.fill(start);
  } else if (origin == window && !base->is_wide) {
    // The sum wraps at 32 bits, and nvcc counts on that.
    const U32* from = warp.row<U32>(*base);
    const U64 begin = warp.block.window.begin;
    const auto shift = static_cast<U32>(offset);
    for (unsigned lane = 0; lane < lane_count; ++lane)
      addresses[lane] = begin + static_cast<S32>(from[lane] + shift);
  } else {
    const U64* from = warp.row<U64>(*base);
    for (unsigned lane = 0; lane < lane_count; ++lane) addresses[lane] = from[lane] + start;
  }
}

Instruction::Instruction(Image& image, const Module& module, Names& names, Code& code,
                         const Statement& statement, std::uint32_t site)
    : image(image), module(module), names(names), code(code), statement_(statement), site_(site) {
  for (std::string_view rest = statement.opcode; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find('.'));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    const std::optional<Type> type = Type::named(word);
    if (name_.empty()) {
      name_ = word;
    } else if (type && type->bits <= 64) {
      types_.push_back(*type);
    } else {
      modifiers_.push_back(word);
    }
  }
  if (!statement.guard) return;
  const std::optional<Row> guard = names.find_register(statement.guard->text);
  if (!guard) refuse();
  guard_ = *guard;
}

void Instruction::refuse() const { throw Unsupported("the PTX instruction " + statement_.opcode); }

bool Instruction::has(std::string_view modifier) {
  const auto found = std::find(modifiers_.begin(), modifiers_.end(), modifier);
  if (found == modifiers_.end())
    return std::find(asked_.begin(), asked_.end(), modifier) != asked_.end();
  asked_.push_back(*found);
  modifiers_.erase(found);
  return true;
}

int Instruction::which(std::initializer_list<std::string_view> modifiers) {
  // The first that is written, since wmma has two layouts.
  for (const std::string_view written : modifiers_) {
    const auto* found = std::find(modifiers.begin(), modifiers.end(), written);
    if (found != modifiers.end() && has(*found)) return static_cast<int>(found - modifiers.begin());
  }
  return -1;
}

void Instruction::ignore(std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    std::erase_if(modifiers_, [&](std::string_view written) {
      return written == prefix || (prefix.ends_with("::") && written.starts_with(prefix));
    });
  }
}

StateSpace Instruction::space() {
  using enum StateSpace;
  constexpr std::array spaces{generic, global,    constant,  shared,   shared,
                              local,   parameter, parameter, parameter};
  return spaces[which({"global", "const", "shared", "shared::cta", "local", "param", "param::entry",
                       "param::func"}) +
                1];
}

Type Instruction::type(std::size_t index) const {
  if (index >= types_.size()) refuse();
  return types_[index];
}

const Operand& Instruction::operand(std::size_t index) const {
  if (index >= operands()) refuse();
  return statement_.operands[index];
}

std::vector<const Operand*> Instruction::parts(const Operand& whole) const {
  if (whole.kind != Operand::list) return {&whole};
  std::vector<const Operand*> all;
  all.reserve(whole.parts.size());
  for (const Operand& part : whole.parts) all.push_back(&part);
  if (all.empty()) refuse();
  return all;
}

U64 Instruction::literal(std::size_t index) const {
  if (operand(index).kind != Operand::integer) refuse();
  return operand(index).value;
}

std::optional<Pointer> Instruction::address_named(const Operand& name) {
  Defined<Variable> defined{&module, names.find_variable(name.text)};
  if (defined.thing == nullptr) defined = image.find_variable(module, name.text).value_or(defined);
  if (defined.thing == nullptr) return std::nullopt;
  const Variable& variable = *defined.thing;
  if (variable.space == StateSpace::shared) {
    const SharedVariable& placed = image.library.place_in_window(variable);
    code.shared.insert(&placed);
    return Pointer{{}, placed.offset + name.value, Pointer::window};
  }
  if (variable.space == StateSpace::local || variable.space == StateSpace::parameter) {
    return Pointer{{},
                   names.slot_of(variable).offset + name.value,
                   names.is_kernel_argument(variable) ? Pointer::arguments : Pointer::frame};
  }
  return Pointer{{}, address_of(image.memory_of(defined).bytes) + name.value};
}

Row Instruction::raw_source(const Operand& from, Type as) {
  const bool is_wide = as.is_wide();
  if (from.kind == Operand::list && from.parts.size() == 1) return raw_source(from.parts[0], as);
  if (from.kind == Operand::list || from.kind == Operand::address) refuse();
  if (from.kind != Operand::name) return names.constant(bits_of(from, as), is_wide);
  std::optional<Row> row = names.find_register(from.text);
  if (!row) row = special_register(*this, from.text);
  if (row && from.value != 0) refuse();
  if (row)
    return from.is_negated ? map([](U32 p) { return ~p; }, *row) : resized(*row, is_wide, false);

  if (const std::optional<Pointer> variable = address_named(from)) {
    if (variable->origin <= Pointer::window) return names.constant(variable->offset, is_wide);
    if (!is_wide) refuse();
    return produce<U64>([place = *variable](const Warp& warp, U64* values) {
      Addresses addresses;
      place.resolve(warp, addresses);
      std::copy(addresses.begin(), addresses.end(), values);
    });
  }
  const auto function = image.find_function(module, from.text);
  if (!function) throw Unsupported(plain_name(from.text));
  return names.constant(image.pointer_to(*function), is_wide);
}

Row Instruction::extended(Row row, Type as) {
  if (as.bits >= 32 || !as.is_integer()) return row;
  const unsigned spare = 32 - as.bits;
  if (as.is_signed()) return map([=](U32 a) { return static_cast<S32>(a << spare) >> spare; }, row);
  return map([=](U32 a) { return a << spare >> spare; }, row);
}

Row Instruction::resized(Row row, bool to_wide, bool is_signed) {
  if (row.is_wide == to_wide) return row;
  if (!to_wide) return map([](U64 a) { return static_cast<U32>(a); }, row);
  return is_signed ? map([](S32 a) { return S64{a}; }, row)
                   : map([](U32 a) { return U64{a}; }, row);
}

Pointer Instruction::pointer(const Operand& from, StateSpace in_space) {
  if (from.kind != Operand::address || from.parts.size() != 1) refuse();
  const Operand& inside = from.parts[0];
  const bool is_shared = in_space == StateSpace::shared;
  Pointer result{{}, inside.value, is_shared ? Pointer::window : Pointer::zero};
  if (inside.kind != Operand::name) return result;
  if (const std::optional<Row> base = names.find_register(inside.text)) {
    result.base = is_shared ? *base : resized(*base, true, false);
    return result;
  }
  const std::optional<Pointer> variable = address_named(inside);
  if (!variable) throw Unsupported(plain_name(inside.text));
  return *variable;
}

void Instruction::assign(const Operand& to, Row value, bool is_signed) {
  if (to.kind == Operand::list && to.parts.size() == 1)
    return assign(to.parts[0], value, is_signed);
  if (to.text == "_") return;
  const std::optional<Row> row = names.find_register(to.text);
  if (!row) refuse();
  value = resized(value, row->is_wide, is_signed);
  if (last_producer_ == nullptr || last_producer_->output != value) {
    with_bits(row->is_wide ? u64 : u32,
              [&]<typename T>(T) { return map([](T a) { return a; }, value); });
  }
  // The last step writes the register itself, which saves a copy.
  std::exchange(last_producer_, nullptr)->output = *row;
}

Row Instruction::target(const Operand& to, Type as) {
  const std::optional<Row> row = names.find_register(to.text);
  if (row && row->is_wide == as.is_wide()) return *row;
  return pending_.emplace_back(Assignment{&to, names.scratch(as.is_wide()), as.is_signed()}).value;
}

void Instruction::finish() {
  for (const Assignment& one : pending_) assign(*one.to, one.value, one.is_signed);
  if (!modifiers_.empty()) refuse();
}

void Instruction::add(Action* action) {
  Step step{std::unique_ptr<Action>(action), guard_, site_};
  if (statement_.guard) step.guard = statement_.guard->is_negated ? Step::if_false : Step::if_true;
  code.steps.push_back(std::move(step));
  last_producer_ = nullptr;
}

Row Instruction::add_producer(Action* action, bool is_wide) {
  add(action);
  last_producer_ = action;
  return action->output = names.scratch(is_wide);
}

}  // namespace cuda_emulator::ptx
