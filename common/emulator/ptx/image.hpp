// The program's device code, and what one device makes of it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "emulator/profiling.hpp"
#include "emulator/ptx/code.hpp"
#include "emulator/ptx/syntax.hpp"
#include "emulator/ptx/texture.hpp"
#include "emulator/runtime/runtime.hpp"

namespace cuda_emulator::ptx {

// Each source line of device code, with the calls that it was inlined through, gets a number.
class Sites {
 public:
  std::uint32_t number_of(const Module& module, int location);
  std::vector<Place> places_of(std::uint32_t site) const;  // The innermost first.
  bool is_in_library(std::uint32_t site) const { return lines_[site - device_code].is_in_library; }

 private:
  struct Line {
    Place place;
    std::uint32_t caller = device_code;
    bool is_in_library = false;
  };

  std::vector<Line> lines_{1};  // The first is no line at all.
  std::map<std::tuple<std::string, int, std::uint32_t>, std::uint32_t> numbers_;
};

// What all devices have in common.
struct Library {
  std::deque<Module> modules;
  Sites sites;
  bool marks_stretches = false;  // Then `statements` is kept too.
  std::vector<PtxStatement> statements;
  std::map<const Variable*, Allocation*> managed;
  std::map<std::uint64_t, Texture> textures;     // And surfaces, by their handles.
  std::map<std::uint64_t, unsigned> conditions;  // Of graphs' conditional nodes.

  // Every block sees all __shared__ variables at the same offsets of a window of its own. They lie
  // far apart, so that an index beyond one does not land in the next.
  static constexpr std::size_t window_bytes = 64 << 20;
  const SharedVariable& place_in_window(const Variable& variable);
  const SharedVariable dynamic_shared{"the extern __shared__ array", 1 << 18, 1 << 17, 1 << 17,
                                      false};
  const SharedVariable reserved_shared{"CUDA's own shared memory", 1 << 16, 1 << 10, 1 << 10,
                                       false};

 private:
  std::map<const Variable*, SharedVariable> shared_;
  std::size_t window_used_ = 1 << 19;
};

template <typename Thing>
struct Defined {
  const Module* module = nullptr;
  const Thing* thing = nullptr;
};

// Variables get their memory, and functions are decoded, when they are first needed.
class Image {
 public:
  Image(Library& library, Runtime& runtime, int device)
      : library(library), runtime_(runtime), device_(device) {}

  // As `module` sees these names.
  std::optional<Defined<Variable>> find_variable(const Module& module, std::string_view name) const;
  std::optional<Defined<Function>> find_function(const Module& module, std::string_view name) const;

  Allocation& memory_of(Defined<Variable> defined);
  const Code& code_of(Defined<Function> function);
  std::uint64_t pointer_to(Defined<Function> function);
  const Code* function_at(std::uint64_t pointer) const;

  // The kernel and all that it may call.
  std::set<const Code*> reached_from(const Code& kernel) const;

  const Options& options() const { return runtime_.options; }

  Library& library;

 private:
  std::uint64_t value_of(const Module& module, const Variable& variable, const Operand& operand);

  Runtime& runtime_;
  int device_;
  std::map<const Variable*, Allocation*> variables_;
  std::map<const Function*, Code> code_;
  std::set<const Code*> pointed_to_;
};

// The bits of a literal, as a value of this type.
std::uint64_t bits_of(const Operand& literal, Type type);

// "tile" for _ZZ3addPiE4tile, and "sum" for the kernel void sum<float, 32>(float*).
std::string plain_name(const std::string& mangled);

}  // namespace cuda_emulator::ptx
