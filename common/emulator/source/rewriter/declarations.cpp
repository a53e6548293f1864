#include "emulator/source/rewriter/declarations.hpp"

#include <algorithm>

namespace cuda_emulator::rewriter {
namespace {

// Words whose brackets are not a function's parameters.
bool takes_arguments(const Token& token) {
  return token == "__attribute__" || token == "alignas" || token == "__align__" ||
         token == "decltype" || token == "__launch_bounds__" || token == "noexcept";
}

// Steps over what is no part of a declaration's shape: attributes and template arguments.
std::size_t skip_decoration(const Tokens& tokens, std::size_t index) {
  if (takes_arguments(tokens[index]) && tokens[index + 1] == "(") return tokens.after(index + 1);
  if (tokens[index] == "[" && tokens[index + 1] == "[") return tokens.after(index);
  if (!tokens.opens_angle(index)) return index;
  int depth = 0;
  std::size_t after_last_closer = index;
  for (std::size_t i = index; i < tokens.size() && tokens[i] != ";"; i = tokens.after(i)) {
    // No template argument holds one, so some < before it was a comparison.
    if (is_space_qualifier(tokens[i])) return after_last_closer;
    if (tokens.opens_angle(i)) ++depth;
    if (!tokens.closes_angle(i)) continue;
    if (--depth == 0) return i + 1;
    after_last_closer = i + 1;
  }
  return index;
}

bool is_lambda(const Tokens& tokens, std::size_t qualifier) {
  return tokens[qualifier - 1] == "]" && tokens[qualifier - 2] != "]";
}

std::size_t start_of_declaration(const Tokens& tokens, std::size_t index) {
  while (true) {
    const Token& before = tokens[index - 1];
    const bool ends_brackets = before == ")" || before == "]";
    if (ends_brackets && tokens.partner(index - 1) < index) {
      index = tokens.partner(index - 1);
    } else if (before.kind == Token::Kind::end || before == ";" || before == "}" || before == ":" ||
               tokens.opens_group(index - 1)) {
      return index;
    } else {
      --index;
    }
  }
}

void note_word(Declaration& declaration, const Token& token, std::size_t index) {
  declaration.is.global |= token == "__global__";
  declaration.is.device |= token == "__device__";
  declaration.is.host |= token == "__host__";
  declaration.is.shared |= token == "__shared__";
  declaration.is.constant |= token == "__constant__";
  declaration.is.managed |= token == "__managed__";
  declaration.is.is_extern |= token == "extern";
  if (token == "__launch_bounds__") declaration.launch_bounds = index;
}

// `index` is at the parameters, or for a lambda that has none, at the body.
void finish_function(const Tokens& tokens, std::size_t index, Declaration& function) {
  function.is_function = true;
  if (tokens[index] == "(") function.parameters = index;
  bool in_initialisers = false;
  for (; index < tokens.size() && tokens[index] != ";"; index = tokens.after(index)) {
    in_initialisers |= tokens[index] == ":";
    const bool initialises_member = tokens[index - 1].is_word() || tokens[index - 1] == ">";
    if (tokens[index] == "{" && !(in_initialisers && initialises_member)) {
      function.body = index;
      function.last = tokens.partner(index);
      return;
    }
  }
  function.last = index;
}

bool names_a_type(const Token& token) { return token == "struct" || token == "union"; }

Declaration parse(const Tokens& tokens, std::size_t qualifier) {
  Declaration declaration;
  const bool lambda = is_lambda(tokens, qualifier);
  declaration.first = lambda ? qualifier : start_of_declaration(tokens, qualifier);
  std::vector<std::size_t>& names = declaration.names;
  names.push_back(
      qualifier);  // The last entry moves along to the last word before a declarator ends.
  bool in_initialiser = false;
  std::size_t index = declaration.first;
  while (index < tokens.size() && tokens[index] != ";" && !tokens.closes_group(index)) {
    const Token& token = tokens[index];
    note_word(declaration, token, index);
    if (const std::size_t next = skip_decoration(tokens, index); next != index) {
      index = next;
      continue;
    }
    if (token == "operator") {
      names.back() = index;
      index += 2;  // The first bracket of operator() is its name.
      while (index < tokens.size() && tokens[index] != "(") ++index;
      continue;
    }
    if (!in_initialiser && token == "(" && tokens[index + 1] == "*") {
      names.back() = tokens.partner(index) - 1;  // A pointer to an array or a function.
      in_initialiser = true;
    } else if ((!in_initialiser && token == "(") || (lambda && token == "{")) {
      if (lambda) names.clear();
      finish_function(tokens, index, declaration);
      return declaration;
    } else if (token == ",") {
      names.push_back(index);
      in_initialiser = false;
    } else if (token == "=" || (token == "{" && !names_a_type(tokens[index - 1]) &&
                                !names_a_type(tokens[index - 2]))) {
      in_initialiser = true;
    } else if (token.is_word() && !in_initialiser) {
      names.back() = index;
    }
    index = tokens.after(index);
  }
  declaration.last = index;
  return declaration;
}

}  // namespace

bool is_space_qualifier(const Token& token) {
  return token == "__global__" || token == "__device__" || token == "__host__" ||
         token == "__shared__" || token == "__constant__" || token == "__managed__";
}

std::vector<Declaration> find_declarations(const Tokens& tokens) {
  std::vector<Declaration> declarations;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (!is_space_qualifier(tokens[index])) continue;
    const Declaration declaration = parse(tokens, index);
    // A function's body may hold more of them.
    index = std::max(index, declaration.body.value_or(declaration.last));
    // What is cut short is left for the compiler to complain about.
    const Token& last = tokens[declaration.last];
    if (last == (declaration.body ? "}" : ";")) declarations.push_back(declaration);
  }
  return declarations;
}

}  // namespace cuda_emulator::rewriter
