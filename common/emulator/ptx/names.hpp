// What the names in a function stand for: rows of registers, slots of its frame, and labels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "emulator/ptx/code.hpp"

namespace cuda_emulator::ptx {

// nvcc never uses a register twice. Here one that lives inside a basic block hands its row on,
// which keeps a block's registers in the host's cache.
class Names {
 public:
  // `block_of` has each statement's basic block.
  Names(const Function& function, const std::vector<std::size_t>& block_of, Code& code);

  void begin_statement(std::size_t index);

  std::optional<Row> find_register(std::string_view name);
  bool is_predicate(std::string_view name);
  const Variable* find_variable(std::string_view name) const;
  Slot slot_of(const Variable& variable) const { return slots_.at(&variable); }
  bool is_kernel_argument(const Variable& variable) const;

  Row scratch(bool is_wide);  // Until the next statement.
  Row constant(std::uint64_t bits, bool is_wide);
  Row carry();

 private:
  struct Register {
    Type type;
    std::size_t block = 0;
    std::size_t last_use = 0;
    bool is_temporary = false;
    std::optional<Row> row;
  };

  Register* declared(std::string_view name, std::size_t scope);
  void note_uses(const Operand& operand, std::size_t statement, std::size_t block, bool defines);
  void lay_out_variables();
  Row new_row(bool is_wide);
  Row row_until(std::size_t statement, bool is_wide);

  const Function& function_;
  Code& code_;
  std::size_t statement_ = 0;
  std::map<std::pair<std::size_t, std::string_view>, Register> registers_;
  std::map<const Variable*, Slot> slots_;
  std::map<std::pair<std::uint64_t, bool>, Row> constants_;
  std::multimap<std::size_t, Row> expiring_;  // By their last statement.
  std::array<std::vector<Row>, 2> free_rows_;
  std::optional<Row> carry_;
};

// Asks the scope, and then those around it, until `find` gives something.
template <typename Find>
auto search_scopes(const Function& function, std::size_t scope, const Find& find) {
  for (;; scope = function.scopes[scope].parent) {
    auto found = find(scope, function.scopes[scope]);
    if (found || scope == 0) return found;
  }
}

}  // namespace cuda_emulator::ptx
