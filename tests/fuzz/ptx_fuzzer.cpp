// Any bytes at all must be refused, or give a module whose indices can be followed blindly.
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "emulator/ptx/syntax.hpp"

namespace cuda_emulator::ptx {
namespace {

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "not true: %s\n", what);
  std::abort();
}

void check(const Variable& variable) {
  require(std::has_single_bit(variable.alignment), "an alignment is a power of two");
  require(variable.initial.size() * variable.type.bytes() <= variable.bytes, "its values fit");
}

void check(const Function& function, int locations) {
  for (const Statement& statement : function.statements) {
    require(statement.scope < function.scopes.size(), "a statement has a scope");
    require(statement.location < locations, "its location exists");
  }
  for (std::size_t i = 0; i < function.scopes.size(); ++i) {
    const Scope& scope = function.scopes[i];
    require(i == 0 || scope.parent < i, "scopes nest");
    for (const Variable& variable : scope.variables) check(variable);
    for (const auto& [name, at] : scope.labels) {
      require(at <= function.statements.size(), "a label lies inside its function");
    }
  }
}

void check(const Module& module) {
  const auto locations = static_cast<int>(module.locations.size());
  for (int i = 0; i < locations; ++i) {
    require(module.locations[i].inlined_at < i, "a chain of inlined calls ends");
  }
  for (const auto& [name, variable] : module.variables) check(variable);
  for (const auto& [name, function] : module.functions) check(function, locations);
}

}  // namespace
}  // namespace cuda_emulator::ptx

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace cuda_emulator::ptx;
  try {
    check(parse({reinterpret_cast<const char*>(bytes), size}));
  } catch (const Unsupported&) {
    // A refusal is a right answer.
  }
  return 0;
}
