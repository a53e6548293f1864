#include "emulator/ptx/names.hpp"

#include <algorithm>
#include <string>

namespace cuda_emulator::ptx {
namespace {

bool writes_first_operand(const Statement& statement) {
  const std::string& opcode = statement.opcode;
  return !statement.guard && !statement.operands.empty() &&
         statement.operands[0].kind != Operand::address && !opcode.starts_with("bar") &&
         !opcode.starts_with("br") && !opcode.starts_with("call") &&
         !opcode.starts_with("nanosleep");
}

}  // namespace

Names::Names(const Function& function, const std::vector<std::size_t>& block_of, Code& code)
    : function_(function), code_(code) {
  for (std::size_t index = 0; index < function.statements.size(); ++index) {
    const Statement& statement = function.statements[index];
    if (statement.guard) note_uses(*statement.guard, index, block_of[index], false);
    // The first operand comes last, so that `add a, a, 1` is not taken for the birth of a.
    for (std::size_t i = statement.operands.size(); i-- > 0;) {
      note_uses(statement.operands[i], index, block_of[index],
                i == 0 && writes_first_operand(statement));
    }
  }
  lay_out_variables();
}

Names::Register* Names::declared(std::string_view name, std::size_t scope) {
  const std::string family =
      std::string(name.substr(0, name.find_last_not_of("0123456789") + 1)) + '<';
  return search_scopes(function_, scope, [&](std::size_t index, const Scope& in) -> Register* {
    auto found = in.registers.find(name);
    if (found == in.registers.end()) found = in.registers.find(family);
    if (found == in.registers.end() || found->second.bits > 64) return nullptr;
    Register& known = registers_[{index, name}];
    known.type = found->second;
    return &known;
  });
}

void Names::note_uses(const Operand& operand, std::size_t statement, std::size_t block,
                      bool defines) {
  for (const Operand& part : operand.parts) note_uses(part, statement, block, defines);
  if (operand.kind != Operand::name) return;
  const std::size_t known = registers_.size();
  Register* used = declared(operand.text, function_.statements[statement].scope);
  if (used == nullptr) return;
  used->is_temporary =
      registers_.size() > known ? defines : used->is_temporary && used->block == block;
  used->block = block;
  used->last_use = statement;
}

void Names::lay_out_variables() {
  const auto place = [&](const Variable& variable, std::size_t& end) {
    const Slot slot{rounded_up(end, variable.alignment), variable.bytes};
    end = slot.offset + slot.bytes;
    return slots_[&variable] = slot;
  };
  std::size_t end = 0;
  for (const Variable& one : function_.results) code_.results.push_back(place(one, end));
  for (const Variable& one : function_.parameters) {
    code_.parameters.push_back(place(one, function_.is_kernel ? code_.argument_bytes : end));
  }
  std::vector<std::size_t> ends;
  for (const Scope& scope : function_.scopes) {
    ends.push_back(ends.empty() ? end : ends[scope.parent]);
    for (const Variable& one : scope.variables) {
      if (one.space == StateSpace::local || one.space == StateSpace::parameter)
        place(one, ends.back());
    }
  }
  code_.frame_bytes = *std::max_element(ends.begin(), ends.end());
}

void Names::begin_statement(std::size_t index) {
  const bool follows = index == statement_ + 1;
  for (auto entry = expiring_.begin();
       entry != expiring_.end() && (!follows || entry->first < index);
       entry = expiring_.erase(entry)) {
    free_rows_[entry->second.is_wide].push_back(entry->second);
  }
  statement_ = index;
}

Row Names::new_row(bool is_wide) {
  const Row row{static_cast<std::uint32_t>(code_.register_bytes), is_wide};
  code_.register_bytes += std::size_t{lane_count} * (is_wide ? 8 : 4);
  return row;
}

Row Names::row_until(std::size_t statement, bool is_wide) {
  std::vector<Row>& free = free_rows_[is_wide];
  if (free.empty()) free.push_back(new_row(is_wide));
  const Row row = free.back();
  free.pop_back();
  return expiring_.emplace(statement, row)->second;
}

Row Names::scratch(bool is_wide) { return row_until(statement_, is_wide); }

Row Names::carry() { return carry_ ? *carry_ : carry_.emplace(new_row(false)); }

Row Names::constant(std::uint64_t bits, bool is_wide) {
  const auto [known, is_new] = constants_.try_emplace({bits, is_wide});
  if (is_new) code_.constants.emplace_back(known->second = new_row(is_wide), bits);
  return known->second;
}

std::optional<Row> Names::find_register(std::string_view name) {
  Register* found = declared(name, function_.statements[statement_].scope);
  if (found == nullptr) return std::nullopt;
  if (!found->row) {
    const bool is_wide = found->type.is_wide();
    found->row = found->is_temporary ? row_until(found->last_use, is_wide) : new_row(is_wide);
  }
  return found->row;
}

bool Names::is_predicate(std::string_view name) {
  const Register* found = declared(name, function_.statements[statement_].scope);
  return found != nullptr && found->type.kind == Type::predicate;
}

const Variable* Names::find_variable(std::string_view name) const {
  const auto among = [&](const std::vector<Variable>& all) -> const Variable* {
    const auto found =
        std::find_if(all.begin(), all.end(), [&](auto& one) { return one.name == name; });
    return found == all.end() ? nullptr : &*found;
  };
  const Variable* found =
      search_scopes(function_, function_.statements[statement_].scope,
                    [&](std::size_t, const Scope& in) { return among(in.variables); });
  if (found == nullptr) found = among(function_.parameters);
  return found != nullptr ? found : among(function_.results);
}

bool Names::is_kernel_argument(const Variable& variable) const {
  return function_.is_kernel &&
         std::any_of(function_.parameters.begin(), function_.parameters.end(),
                     [&](const Variable& one) { return &one == &variable; });
}

}  // namespace cuda_emulator::ptx
