// check_source(): inline assembly, initialised shared variables, and host arrays in device code.
#include <algorithm>
#include <set>

#include "emulator/format.hpp"
#include "emulator/source/rewriter/declarations.hpp"
#include "emulator/source/rewriter/spaces.hpp"

namespace cuda_emulator::rewriter {
namespace {

Refusal refusal(const char* cause, const Token& token, std::string message) {
  return {cause, std::string(token.file), token.line, std::move(message)};
}

// Constant ones matter most: g++ calls no hook for reading them, so a run would not notice.
std::set<std::string_view> host_arrays(const Tokens& tokens,
                                       const std::vector<Declaration>& declarations) {
  std::set<std::string_view> names;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (tokens.at_namespace_scope(index) && tokens[index].is_word() && tokens[index + 1] == "[" &&
        (tokens[index - 1].is_word() || tokens[index - 1] == ",")) {
      names.insert(tokens[index].text);
    }
  }
  for (const Declaration& declaration : declarations) {
    for (const std::size_t name : declaration.names) names.erase(tokens[name].text);
  }
  return names;
}

// Whether the function has a variable of its own by this name, as far as tokens can tell.
bool hides(const Tokens& tokens, const Declaration& function, std::string_view name) {
  for (std::size_t index = function.first; index < function.last; ++index) {
    const Token& before = tokens[index - 1];
    const bool follows_type = before.is_word() && before != "return" && before != "else";
    if (tokens[index] == name && (follows_type || tokens[index + 1] != "[")) return true;
  }
  return false;
}

bool has_initialiser(const Tokens& tokens, const Declaration& variable) {
  return std::ranges::any_of(variable.names, [&](std::size_t name) {
    std::size_t next = name + 1;
    while (tokens[next] == "[") next = tokens.after(next);
    return tokens[next] == "=" || tokens[next] == "{";
  });
}

}  // namespace

std::optional<Refusal> check_source(std::string_view source) {
  const Tokens tokens(source);
  const std::vector<Declaration> declarations = find_declarations(tokens);
  const std::set<std::string_view> arrays = host_arrays(tokens, declarations);
  for (const Declaration& variable : declarations) {
    if (!variable.is.shared || !has_initialiser(tokens, variable)) continue;
    return refusal("shared-initialiser", tokens[variable.first],
                   "A __shared__ variable cannot have an initialiser, such as = 0 or = {}. Let "
                   "threads store the values, and pass a __syncthreads() before any is read.");
  }
  for (const Declaration& function : declarations) {
    if (!function.body || function.is.host) continue;
    for (std::size_t index = *function.body; index < function.last; ++index) {
      const Token& token = tokens[index];
      if (token == "asm" || token == "__asm__") {
        return refusal("unsupported", token, "inline PTX outside #ifdef __CUDA_ARCH__");
      }
      const bool is_member = tokens[index - 1] == "." || tokens[index - 1] == "->";
      const bool has_variable_index = tokens[index + 1] == "[" && tokens[index + 2].is_word();
      if (arrays.contains(token.text) && has_variable_index && !is_member &&
          !hides(tokens, function, token.text)) {
        return refusal(
            "host-variable-in-kernel", token,
            fmt::format("Device code uses the array {}, which lives in host memory even if it is "
                        "const. Mark it __constant__, or declare it inside the function.",
                        token.text));
      }
    }
  }
  return std::nullopt;
}

}  // namespace cuda_emulator::rewriter
