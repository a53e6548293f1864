// A PTX module as it is written. Nothing here knows what an instruction does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_emulator::ptx {

// Names what the emulator cannot read or cannot do.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Type {
  enum Kind {
    untyped,
    unsigned_integer,
    signed_integer,
    real,
    half,
    bfloat,
    tensor_float,
    predicate
  };

  Kind kind = untyped;
  unsigned bits = 32;
  bool is_pair = false;  // Two halves in 32 bits.

  static std::optional<Type> named(std::string_view name);  // "u32"

  unsigned bytes() const { return (bits + 7) / 8; }
  bool is_wide() const { return bits == 64; }
  bool is_signed() const { return kind == signed_integer; }
  bool is_integer() const { return kind <= signed_integer; }
  bool is_small_real() const { return kind == half || kind == bfloat; }
};

enum class StateSpace { generic, global, constant, shared, local, parameter };

struct Operand {
  enum Kind {
    name,     // Of a register, variable, function or label, plus `value`.
    integer,  // `value`
    single,   // The bits of a float.
    real,     // The bits of a double.
    address,  // [parts]
    list,     // {parts}, (parts) or part|part
  };

  Kind kind = integer;
  std::string text{};
  std::uint64_t value = 0;
  bool is_negated = false;
  std::vector<Operand> parts{};
};

struct Variable {
  std::string name;
  StateSpace space = StateSpace::global;
  Type type;
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  bool is_extern = false;
  bool is_visible = false;
  bool is_weak = false;
  bool is_managed = false;

  struct Element {
    Operand value;
    unsigned shift = 0;  // An array of bytes holds an address as eight such elements.
  };
  std::vector<Element> initial;
};

struct Location {
  int file = 0;
  int line = 0;
  int inlined_at = -1;  // An earlier Location.
};

struct Statement {
  std::string opcode;  // With its modifiers: "ld.global.f32".
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  std::size_t scope = 0;
  int location = -1;
  int line = 0;  // In the text of the PTX.
};

// What stands between two braces. Scope 0 is the function's own.
struct Scope {
  std::size_t parent = 0;
  std::map<std::string, Type, std::less<>> registers;      // "%r<9>" is kept as "%r<".
  std::map<std::string, std::size_t, std::less<>> labels;  // The statement that follows.
  std::map<std::string, std::vector<Operand>, std::less<>> jump_tables;
  std::vector<Variable> variables;
};

struct Function {
  std::string name;
  bool is_kernel = false;
  bool is_visible = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::uint64_t max_threads = 0;
  std::vector<Scope> scopes;
  std::vector<Statement> statements;
};

struct Module {
  std::map<int, std::string> files;
  std::vector<Location> locations;
  std::map<std::string, Variable, std::less<>> variables;
  std::map<std::string, Function, std::less<>> functions;  // Those that have a body.
};

// Throws Unsupported, whatever the text is.
Module parse(std::string_view text);

}  // namespace cuda_emulator::ptx
