#include <array>
#include <bit>
#include <charconv>
#include <utility>

#include "emulator/ptx/scanner.hpp"
#include "emulator/ptx/syntax.hpp"

namespace cuda_emulator::ptx {
namespace {

// nvcc writes each byte of a path that is not ASCII as a backslash and three octal digits.
std::string unescaped(std::string_view text) {
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(1)) {
    const bool is_octal =
        text.size() > 3 && text[0] == '\\' && text.find_first_not_of("01234567", 1) > 3;
    bytes += is_octal ? static_cast<char>(std::stoi(std::string(text.substr(1, 3)), nullptr, 8))
                      : text[0];
    if (is_octal) text.remove_prefix(3);
  }
  return bytes;
}

constexpr int deepest_operand = 8;
constexpr std::uint64_t largest_variable = std::uint64_t{1} << 32;

std::optional<StateSpace> space_named(std::string_view directive) {
  if (directive == ".global") return StateSpace::global;
  if (directive == ".const") return StateSpace::constant;
  if (directive == ".shared") return StateSpace::shared;
  if (directive == ".local") return StateSpace::local;
  if (directive == ".param") return StateSpace::parameter;
  return std::nullopt;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) {}

  Module module() {
    while (!in_.peek().empty()) declaration();
    return std::move(module_);
  }

 private:
  Operand number() {
    if (!in_.at_number()) in_.fail("a number");
    std::string_view digits = in_.peek();
    if (digits.ends_with('U')) digits.remove_suffix(1);
    Operand result;
    const char* const end = digits.data() + digits.size();
    std::from_chars_result read{};
    const int letter = digits.size() > 2 && digits[0] == '0' ? std::tolower(digits[1]) : 0;
    if (digits.find('.') != std::string_view::npos) {
      double value = 0;
      read = std::from_chars(digits.data(), end, value);
      result = {.kind = Operand::real, .value = std::bit_cast<std::uint64_t>(value)};
    } else if (letter == 'x' || letter == 'f' || letter == 'd' || letter == 'b') {
      read = std::from_chars(digits.data() + 2, end, result.value, letter == 'b' ? 2 : 16);
      if (letter == 'f') result.kind = Operand::single;
      if (letter == 'd') result.kind = Operand::real;
    } else {
      read = std::from_chars(digits.data(), end, result.value, digits[0] == '0' ? 8 : 10);
    }
    if (read.ec != std::errc{} || read.ptr != end) in_.fail("a number");
    in_.take();
    return result;
  }

  std::uint64_t count() {
    const std::uint64_t value = number().value;
    if (value >= largest_variable) in_.fail("a smaller number before it");
    return value;
  }

  Operand product() {
    const bool is_negative = in_.accept("-");
    Operand result = number();
    while (in_.accept("*")) result.value *= number().value;
    if (!is_negative) return result;
    if (result.kind == Operand::integer) result.value = -result.value;
    if (result.kind == Operand::single) result.value ^= std::uint64_t{1} << 31;
    if (result.kind == Operand::real) result.value ^= std::uint64_t{1} << 63;
    return result;
  }

  Operand sum() {
    Operand result;
    if (in_.at_number() || in_.peek() == "-") {
      result = product();
    } else {
      result.kind = Operand::name;
      result.is_negated = in_.accept("!");
      result.text = in_.word();
      // Here every address is a generic one.
      if (result.text == "generic" && in_.accept("(")) {
        result.text = in_.word();
        in_.expect(")");
      }
    }
    while (in_.accept("+") || in_.peek() == "-") result.value += product().value;
    return result;
  }

  std::vector<Operand> operands_until(std::string_view closer, int depth) {
    if (depth > deepest_operand) in_.fail("fewer brackets");
    std::vector<Operand> all;
    while (!in_.accept(closer)) {
      if (!all.empty()) in_.expect(",");
      Operand one = operand(depth + 1);
      if (in_.accept("|")) one = {.kind = Operand::list, .parts = {std::move(one), sum()}};
      all.push_back(std::move(one));
    }
    return all;
  }

  Operand operand(int depth) {
    if (in_.accept("[")) return {.kind = Operand::address, .parts = operands_until("]", depth)};
    if (in_.accept("{")) return {.kind = Operand::list, .parts = operands_until("}", depth)};
    if (in_.accept("(")) return {.kind = Operand::list, .parts = operands_until(")", depth)};
    return sum();
  }

  void initialiser(Variable& variable) {
    int depth = 0;
    do {
      while (in_.accept("{")) ++depth;
      Variable::Element element{sum()};
      if (in_.accept("(")) {
        element.shift = std::countr_zero(element.value.value) % 64;
        element.value = sum();
        in_.expect(")");
      }
      variable.initial.push_back(std::move(element));
      while (depth > 0 && in_.accept("}")) --depth;
    } while (depth > 0 && in_.accept(","));
  }

  // The directives before a variable's name. `bytes` becomes the size of one element.
  void qualifiers(Variable& variable) {
    std::size_t width = 1;
    bool is_pointer = false;  // What follows .ptr speaks of the memory that is pointed to.
    while (in_.at_directive()) {
      const std::string_view directive = in_.take();
      const std::optional<StateSpace> space = space_named(directive);
      if (const std::optional<Type> type = Type::named(directive.substr(1))) {
        variable.type = *type;
      } else if (directive == ".align") {
        const std::size_t alignment = count();
        if (!std::has_single_bit(alignment)) in_.fail("a power of two before it");
        if (!is_pointer) variable.alignment = alignment;
      } else if (directive == ".attribute") {
        variable.is_managed = true;
        in_.skip_past(")");
      } else if (directive == ".v2" || directive == ".v4") {
        width = directive[2] - '0';
      } else if (directive == ".ptr") {
        is_pointer = true;
      } else if (!space) {
        throw Unsupported("a variable that is " + std::string(directive));
      } else if (!is_pointer) {
        variable.space = *space;
      }
    }
    variable.bytes = variable.type.bytes() * width;
    variable.alignment = std::max(variable.alignment, variable.bytes);
  }

  Variable named(Variable variable) {
    variable.name = in_.word();
    while (in_.accept("[")) {
      variable.bytes *= in_.peek() == "]" ? 0 : count();
      if (variable.bytes >= largest_variable) in_.fail("a smaller array");
      in_.expect("]");
    }
    if (!in_.accept("=")) return variable;
    initialiser(variable);
    variable.bytes = std::max(variable.bytes, variable.initial.size() * variable.type.bytes());
    return variable;
  }

  std::vector<Variable> variables_until(std::string_view closer, Variable model = {}) {
    std::vector<Variable> all;
    while (!in_.accept(closer)) {
      if (!all.empty()) in_.expect(",");
      if (!all.empty() && in_.at_directive()) model = {};
      if (in_.at_directive()) qualifiers(model);
      all.push_back(named(model));
    }
    return all;
  }

  void registers(Scope& scope) {
    const std::optional<Type> type = Type::named(in_.take().substr(1));
    if (!type) in_.fail("a register's type before it");
    do {
      std::string name = in_.word();
      if (in_.accept("<")) {
        name += '<';
        in_.skip_past(">");
      }
      scope.registers[name] = *type;
    } while (in_.accept(","));
    in_.expect(";");
  }

  using Position = std::array<std::uint64_t, 3>;  // File, line and column.

  void location() {
    const Position position{count(), count(), count()};
    Location place{static_cast<int>(position[0]), static_cast<int>(position[1])};
    while (in_.accept(",")) {
      if (in_.word() == "inlined_at") {
        const auto call = latest_at_.find({count(), count(), count()});
        if (call != latest_at_.end()) place.inlined_at = call->second;
      } else {
        sum();
      }
    }
    const int index = latest_at_[position] = static_cast<int>(module_.locations.size());
    module_.locations.push_back(place);
    // Line 0 is code that several lines share. The line before is the best guess.
    if (place.line != 0) location_ = index;
  }

  void label(const std::string& name, Function& function, Scope& scope) {
    if (in_.accept(".branchtargets")) {
      scope.jump_tables[name] = operands_until(";", 0);
    } else if (in_.accept(".callprototype") || in_.accept(".calltargets")) {
      in_.skip_past(";");
    } else {
      scope.labels[name] = function.statements.size();
    }
  }

  void statement(Function& function, std::size_t scope) {
    Statement read{
        .opcode = {}, .guard = {}, .operands = {}, .scope = scope, .location = location_};
    read.line = in_.line();
    if (in_.accept("@")) read.guard = sum();
    read.opcode = in_.word();
    if (in_.accept(":")) return label(read.opcode, function, function.scopes[scope]);
    while (in_.at_directive()) read.opcode += in_.take();
    read.operands = operands_until(";", 0);
    function.statements.push_back(std::move(read));
  }

  void body(Function& function) {
    function.scopes.emplace_back();
    for (std::size_t scope = 0;;) {
      if (in_.accept("{")) {
        function.scopes.emplace_back().parent = scope;
        scope = function.scopes.size() - 1;
      } else if (in_.accept("}")) {
        if (scope == 0) return;
        scope = function.scopes[scope].parent;
      } else if (in_.accept(".reg")) {
        registers(function.scopes[scope]);
      } else if (in_.accept(".loc")) {
        location();
      } else if (in_.accept(".pragma")) {
        in_.skip_past(";");
      } else if (in_.at_directive()) {
        for (Variable& one : variables_until(";")) {
          function.scopes[scope].variables.push_back(std::move(one));
        }
      } else if (!in_.accept(";")) {
        statement(function, scope);
      }
    }
  }

  void function(bool is_visible) {
    Function read;
    read.is_visible = is_visible;
    read.is_kernel = in_.take() == ".entry";
    if (in_.accept("(")) read.results = variables_until(")");
    read.name = in_.word();
    if (in_.accept("(")) read.parameters = variables_until(")");
    while (in_.at_directive()) {
      const std::string_view directive = in_.take();
      if (directive == ".pragma") in_.skip_past(";");
      std::uint64_t threads = 1;
      while (in_.at_number() || in_.accept(",")) threads *= count();
      if (directive == ".maxntid" || directive == ".reqntid") read.max_threads = threads;
    }
    if (in_.accept(";")) return;
    in_.expect("{");
    location_ = -1;
    body(read);
    const std::string name = read.name;
    module_.functions[name] = std::move(read);
  }

  void declaration() {
    if (in_.accept(".version") || in_.accept(".target") || in_.accept(".address_size")) {
      do in_.take();
      while (in_.accept(","));
    } else if (in_.accept(".file")) {
      const auto index = static_cast<int>(count());
      const std::string_view quoted = in_.take();
      module_.files[index] = unescaped(quoted.substr(1, quoted.size() - 2));
      while (in_.accept(",")) number();
    } else if (in_.accept(".section")) {
      in_.skip_past("}");
    } else if (in_.accept(".pragma")) {
      in_.skip_past(";");
    } else {
      Variable model;
      model.is_extern = in_.accept(".extern");
      model.is_weak = in_.accept(".weak") || in_.accept(".common");
      model.is_visible = in_.accept(".visible") || model.is_weak;
      if (in_.peek() == ".entry" || in_.peek() == ".func") return function(model.is_visible);
      if (!in_.at_directive()) in_.fail("a declaration");
      for (const Variable& one : variables_until(";", model)) module_.variables[one.name] = one;
    }
  }

  Scanner in_;
  Module module_;
  std::map<Position, int> latest_at_;
  int location_ = -1;
};

}  // namespace

std::optional<Type> Type::named(std::string_view name) {
  static const std::map<std::string_view, Type> types{{"b8", {untyped, 8}},
                                                      {"b16", {untyped, 16}},
                                                      {"b32", {untyped, 32}},
                                                      {"b64", {untyped, 64}},
                                                      {"u8", {unsigned_integer, 8}},
                                                      {"u16", {unsigned_integer, 16}},
                                                      {"u32", {unsigned_integer, 32}},
                                                      {"u64", {unsigned_integer, 64}},
                                                      {"s8", {signed_integer, 8}},
                                                      {"s16", {signed_integer, 16}},
                                                      {"s32", {signed_integer, 32}},
                                                      {"s64", {signed_integer, 64}},
                                                      {"f32", {real, 32}},
                                                      {"f64", {real, 64}},
                                                      {"f16", {half, 16}},
                                                      {"f16x2", {half, 32, true}},
                                                      {"bf16", {bfloat, 16}},
                                                      {"bf16x2", {bfloat, 32, true}},
                                                      {"tf32", {tensor_float, 32}},
                                                      {"pred", {predicate, 32}},
                                                      {"b128", {untyped, 128}}};
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

Module parse(std::string_view text) { return Parser(text).module(); }

}  // namespace cuda_emulator::ptx
