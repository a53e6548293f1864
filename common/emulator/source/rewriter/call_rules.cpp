// check_calls(): device code calls only device functions, and host code only host functions.
#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "emulator/format.hpp"
#include "emulator/source/rewriter/declarations.hpp"
#include "emulator/source/rewriter/spaces.hpp"

namespace cuda_emulator::rewriter {
namespace {

struct Place {
  std::string_view file;
  int line = 0;
};

struct Function {
  std::string_view symbol;
  std::string signature;
  Place place;
};

struct Call {
  std::string_view caller;
  std::string_view callee;
  Place place;
};

struct CallGraph {
  std::map<std::string_view, Function> functions;
  std::vector<Call> calls;
};

bool contains(std::string_view whole, std::string_view part) {
  return whole.find(part) != std::string_view::npos;
}

bool contains_any(std::string_view whole, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](auto part) { return contains(whole, part); });
}

// Removes and returns the text up to `separator`.
std::string_view take(std::string_view& rest, std::string_view separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), taken.size() + separator.size()));
  return taken;
}

std::string_view field(std::string_view line, std::string_view name) {
  take(line, std::string(name) + ": \"");
  return take(line, "\" ");
}

// "file:line:column"
Place parse_place(std::string_view place) {
  place = place.substr(0, place.rfind(':'));
  const std::size_t colon = place.rfind(':');
  if (colon == std::string_view::npos) return {place};
  return {place.substr(0, colon), std::atoi(place.data() + colon + 1)};
}

// g++ drops all that comes before a label's last dot, which beheads a signature with `...` in it.
std::string signature_of(std::string_view label, std::string_view symbol) {
  label =
      label.substr(0, label.find(" [with "));  // A template's arguments say nothing of its side.
  const std::size_t opener = label.find('(');
  if (opener != std::string_view::npos && opener < label.find(')')) return std::string(label);
  const std::string mangled(symbol.substr(symbol.rfind(':') + 1));
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain && mangled.starts_with("_Z") ? plain.get() : mangled;
}

CallGraph parse_graph(std::string_view rest) {
  CallGraph graph;
  while (!rest.empty()) {
    const std::string_view line = take(rest, "\n");
    std::string_view label = field(line, "label");
    if (line.starts_with("node:")) {
      const std::string_view symbol = field(line, "title");
      const std::string signature = signature_of(take(label, "\\n"), symbol);
      graph.functions[symbol] = {symbol, signature, parse_place(take(label, "\\n"))};
    } else if (line.starts_with("edge:")) {
      graph.calls.push_back(
          {field(line, "sourcename"), field(line, "targetname"), parse_place(label)});
    }
  }
  return graph;
}

// "std::min" from "constexpr const _Tp& std::min(const _Tp&, const _Tp&)".
std::string name_of(const Function& function) {
  std::string_view name = function.signature;
  name = take(name, "(");
  std::size_t start = name.size();
  for (int depth = 0; start > 0 && (depth > 0 || name[start - 1] != ' '); --start) {
    depth += static_cast<int>(name[start - 1] == '>') - static_cast<int>(name[start - 1] == '<');
  }
  name.remove_prefix(start);
  if (name.starts_with("{anonymous}::")) take(name, "::");
  return std::string(name);
}

std::string unqualified(const std::string& name) { return name.substr(name.rfind(':') + 1); }

// The compiler writes these itself when the program does not, for whichever side needs them.
bool may_be_implicit(const Function& function) {
  const std::string name = name_of(function);
  const std::string own = unqualified(name);
  return contains_any(function.signature, {"operator=(", "::~", "<lambda>("}) ||
         contains_any(name, {own + "::" + own, own + "<"});
}

// What CUDA provides on the device too, and the calls that the compiler adds.
bool library_has_device_version(const Function& function) {
  const std::string name = name_of(function);
  if (name.starts_with("__cxa_") && contains_any(name, {"throw", "exception"})) return false;
  static const std::set<std::string, std::less<>> names{
      "printf", "clock", "puts",  "putchar",   "memcpy",      "memset",
      "abs",    "labs",  "llabs", "std::move", "std::forward"};
  return function.place.line == 0 || name.starts_with("__") || name.starts_with("_Unwind") ||
         names.contains(name) || contains(function.signature, "operator new(std::size_t, void*)") ||
         contains_any(function.place.file,
                      {"emulated/device_", "emulated/vector_types.h", "emulated/rewritten.h",
                       "/mathcalls", "/cmath", "/std_abs.h", "/initializer_list"});
}

bool allocates(const Function& function) {
  const std::string name = name_of(function);
  return name == "malloc" || name == "free" || function.symbol.starts_with("_Znw") ||
         function.symbol.starts_with("_Zna");
}

enum class Side { library, host, device, both, kernel };

class Sides {
 public:
  explicit Sides(std::string_view source)
      : tokens_(source), declarations_(find_declarations(tokens_)) {
    for (std::size_t index = 0; index < tokens_.size(); ++index) files_.insert(tokens_[index].file);
  }

  Side of(const Function& function) const {
    if (!files_.contains(function.place.file)) return Side::library;
    const Declaration* declaration = enclosing(function);
    if (declaration == nullptr) return may_be_implicit(function) ? Side::both : Side::host;
    if (declaration->is.host) return declaration->is.device ? Side::both : Side::host;
    if (!declaration->is.global) return Side::device;
    return contains(function.signature, "<lambda") && contains(function.signature, ")::")
               ? Side::device
               : Side::kernel;
  }

 private:
  // Lambdas and local classes take the side of the function that they are written in.
  const Declaration* enclosing(const Function& function) const {
    const std::string name = unqualified(name_of(function));
    const Declaration* by_name = nullptr;
    for (const Declaration& declaration : declarations_) {
      if (!declaration.is_function) continue;
      const Token& first = tokens_[declaration.first];
      const bool is_lambda = declaration.names.empty();
      if (first.file == function.place.file && function.place.line >= first.line &&
          function.place.line <= tokens_[declaration.last].line &&
          (!is_lambda || contains(function.signature, "<lambda"))) {
        return &declaration;
      }
      // A definition need not repeat the qualifiers of its declaration.
      if (!declaration.body && !is_lambda && tokens_[declaration.names.front()] == name) {
        by_name = &declaration;
      }
    }
    return by_name;
  }

  Tokens tokens_;
  std::vector<Declaration> declarations_;
  std::set<std::string_view> files_;
};

std::optional<Refusal> check_call(const Sides& sides, const Function& caller,
                                  const Function& callee, const Place& place) {
  const auto refusal = [&](const char* cause, std::string message) {
    return Refusal{cause, std::string(place.file), place.line, std::move(message)};
  };
  if (contains_any(callee.signature, {"pthread_create", "_M_start_thread"})) {
    return Refusal{"unsupported", "", 0, "host threads"};
  }
  const Side from = sides.of(caller);
  if (from != Side::host && from != Side::device) return std::nullopt;
  const Side to = sides.of(callee);
  const std::string name = name_of(callee);
  if (from == Side::host) {
    if (to != Side::device || may_be_implicit(callee)) return std::nullopt;
    return refusal("device-function-on-host",
                   fmt::format("Host code calls {}, which is compiled only for the device. Mark it "
                               "__host__ __device__ if both need it.",
                               name));
  }
  if (to == Side::library && allocates(callee)) {
    return refusal("unsupported", "allocating memory inside a kernel");
  }
  if (to == Side::host) {
    return refusal(
        "host-function-in-kernel",
        fmt::format(
            "Device code calls {}, which is compiled only for the host. Mark it __device__.",
            name));
  }
  if (to != Side::library || library_has_device_version(callee)) return std::nullopt;
  const bool has_twin = name == "std::min" || name == "std::max";
  return refusal("host-function-in-kernel",
                 fmt::format("Device code calls {}, which exists only on the host.{}", name,
                             has_twin ? " CUDA has its own: drop the std::." : ""));
}

}  // namespace

std::optional<Refusal> check_calls(std::string_view source, std::string_view call_graph) {
  const Sides sides(source);
  CallGraph graph = parse_graph(call_graph);
  for (const Call& call : graph.calls) {
    if (call.callee.starts_with("__tsan") || call.callee.starts_with("__sanitizer")) continue;
    const Function& caller = graph.functions[call.caller];
    const Place& place = call.place.line != 0 ? call.place : caller.place;
    if (auto refusal = check_call(sides, caller, graph.functions[call.callee], place))
      return refusal;
  }
  return std::nullopt;
}

}  // namespace cuda_emulator::rewriter
