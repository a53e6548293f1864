#include "emulator/ptx/image.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "emulator/ptx/translator.hpp"

namespace cuda_emulator::ptx {

std::uint32_t Sites::number_of(const Module& module, int location) {
  if (location < 0) return device_code;
  const Location& at = module.locations[location];
  const std::uint32_t caller = number_of(module, at.inlined_at);
  const auto file = module.files.find(at.file);
  if (file == module.files.end()) return caller;
  const std::string& path = file->second;
  const auto [known, is_new] =
      numbers_.try_emplace({path, at.line, caller}, device_code + lines_.size());
  if (is_new) {
    const auto is_under = [&](const char* folder) {
      return path.find(folder) != std::string::npos;
    };
    const bool is_nvidias =
        is_under("/include/") &&
        (is_under("/cub/") || is_under("/thrust/") || is_under("/cooperative_groups") ||
         is_under("/cccl/") || is_under("/include/cuda/"));
    lines_.push_back({{path, at.line}, caller, is_nvidias || is_in_library(caller)});
  }
  return known->second;
}

std::vector<Place> Sites::places_of(std::uint32_t site) const {
  std::vector<Place> places;
  for (; site != device_code; site = lines_[site - device_code].caller) {
    places.push_back(lines_[site - device_code].place);
  }
  return places;
}

const SharedVariable& Library::place_in_window(const Variable& variable) {
  if (variable.is_extern) return dynamic_shared;
  if (const auto known = shared_.find(&variable); known != shared_.end()) return known->second;
  constexpr std::size_t unit = 1024;
  const std::size_t margin = rounded_up(variable.bytes, unit) + 4 * unit;
  const std::size_t offset = window_used_ + margin;
  const std::size_t end = rounded_up(offset + variable.bytes + margin, unit);
  if (end > window_bytes) throw Unsupported("so many __shared__ variables");
  window_used_ = end;
  return shared_[&variable] = {plain_name(variable.name), static_cast<std::uint32_t>(offset),
                               variable.bytes, margin};
}

std::optional<Defined<Variable>> Image::find_variable(const Module& module,
                                                      std::string_view name) const {
  const auto own = module.variables.find(name);
  if (own == module.variables.end()) return std::nullopt;
  if (own->second.is_extern || own->second.is_weak) {
    for (const Module& other : library.modules) {
      const auto found = other.variables.find(name);
      if (found != other.variables.end() && found->second.is_visible) {
        return Defined<Variable>{&other, &found->second};
      }
    }
  }
  if (own->second.is_extern && own->second.space != StateSpace::shared) return std::nullopt;
  return Defined<Variable>{&module, &own->second};
}

std::optional<Defined<Function>> Image::find_function(const Module& module,
                                                      std::string_view name) const {
  if (const auto own = module.functions.find(name); own != module.functions.end()) {
    return Defined<Function>{&module, &own->second};
  }
  for (const Module& other : library.modules) {
    const auto found = other.functions.find(name);
    if (found != other.functions.end() && found->second.is_visible) {
      return Defined<Function>{&other, &found->second};
    }
  }
  return std::nullopt;
}

std::uint64_t Image::value_of(const Module& module, const Variable& variable,
                              const Operand& operand) {
  if (operand.kind != Operand::name) return bits_of(operand, variable.type);
  if (const auto other = find_variable(module, operand.text)) {
    return address_of(memory_of(*other).bytes) + operand.value;
  }
  // A table of virtual functions names __cxa_pure_virtual, which is nowhere.
  const auto function = find_function(module, operand.text);
  return function ? pointer_to(*function) : 0;
}

Allocation& Image::memory_of(Defined<Variable> defined) {
  const Variable& variable = *defined.thing;
  Allocation*& memory = (variable.is_managed ? library.managed : variables_)[&variable];
  if (memory != nullptr) return *memory;
  Space space = variable.space == StateSpace::constant ? Space::constant : Space::device;
  if (variable.is_managed) space = Space::managed;
  // Under -G, nvcc copies a local array's first values from such a variable. That is not traffic.
  const std::string& name = variable.name;
  if (name.starts_with("__const_") ||
      (name.starts_with("_Z") && name.find('$') != std::string::npos)) {
    space = Space::constant;
  }
  memory = runtime_.allocations.allocate(space, variable.bytes, {});
  if (memory == nullptr) throw Unsupported("a variable as large as " + plain_name(variable.name));
  memory->name = plain_name(variable.name);
  memory->is_variable = memory->address_given = true;
  memory->device = device_;
  std::memset(memory->bytes, 0, variable.bytes);
  memory->mark_written(0, variable.bytes);
  std::uint8_t* next = memory->bytes;
  for (const Variable::Element& element : variable.initial) {
    const std::uint64_t value = value_of(*defined.module, variable, element.value) >> element.shift;
    std::memcpy(next, &value, std::min<std::size_t>(variable.type.bytes(), sizeof value));
    next += variable.type.bytes();
  }
  return *memory;
}

const Code& Image::code_of(Defined<Function> function) {
  const auto [known, is_new] = code_.try_emplace(function.thing);
  known->second.function = function.thing;
  if (is_new) translate(*this, function, known->second);
  return known->second;
}

std::uint64_t Image::pointer_to(Defined<Function> function) {
  return address_of(*pointed_to_.insert(&code_of(function)).first);
}

const Code* Image::function_at(std::uint64_t pointer) const {
  const auto* code = reinterpret_cast<const Code*>(pointer);
  return pointed_to_.contains(code) ? code : nullptr;
}

std::set<const Code*> Image::reached_from(const Code& kernel) const {
  std::set<const Code*> reached;
  for (std::vector<const Code*> open{&kernel}; !open.empty();) {
    const Code* code = open.back();
    open.pop_back();
    if (!reached.insert(code).second) continue;
    open.insert(open.end(), code->callees.begin(), code->callees.end());
    if (code->calls_through_pointers)
      open.insert(open.end(), pointed_to_.begin(), pointed_to_.end());
  }
  return reached;
}

std::uint64_t bits_of(const Operand& literal, Type type) {
  if (type.kind == Type::predicate) return literal.value != 0 ? ~0U : 0;
  if (type.kind != Type::real || literal.kind == Operand::integer) return literal.value;
  if (literal.kind == Operand::real && !type.is_wide()) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(literal.value)));
  }
  if (literal.kind == Operand::single && type.is_wide()) {
    const double value = std::bit_cast<float>(static_cast<std::uint32_t>(literal.value));
    return std::bit_cast<std::uint64_t>(value);
  }
  return literal.value;
}

std::string plain_name(const std::string& mangled) {
  if (!mangled.starts_with("_Z")) return mangled;
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  std::string name;
  int depth = 0;
  for (const char c : std::string_view(demangled ? demangled.get() : mangled.c_str())) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) name += c;
    if (c == '>' || c == ')') --depth;
  }
  return name.substr(name.find_last_of(": ") + 1);
}

}  // namespace cuda_emulator::ptx
