#include "emulator/source/rewriter/hidden_copies.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <set>
#include <string_view>
#include <utility>

namespace cuda_emulator::rewriter {
namespace {

struct Range {
  std::size_t begin;
  std::size_t end;
};

bool is_one_of(const Token& token, std::initializer_list<std::string_view> texts) {
  return std::ranges::find(texts, token.text) != texts.end();
}

bool is_vector_type(std::string_view name) {
  constexpr std::array scalars{"char", "short", "int", "long", "longlong", "float", "double"};
  if (name.size() < 2 || name.back() < '1' || name.back() > '4') return false;
  name.remove_suffix(1);
  name.remove_prefix(name.starts_with('u') ? 1 : 0);
  return std::ranges::find(scalars, name) != scalars.end();
}

class Finder {
 public:
  Finder(const Tokens& tokens, const std::vector<Declaration>& declarations)
      : tokens_(tokens), declarations_(declarations) {
    for (std::size_t index = 0; index < tokens.size(); ++index) note_type(index);
    for (const Declaration& declaration : declarations) note(declaration);
    for (std::size_t index = 0; index < tokens.size(); ++index) note_named_lambda(index);
  }

  std::vector<HiddenCopy> find() && {
    std::size_t done = 0;  // A marked lambda lies inside a function that was searched already.
    for (const Declaration& function : declarations_) {
      const bool runs_on_device = function.is.device || function.is.global;
      if (!function.body || !runs_on_device || function.last < done) continue;
      search(function);
      done = function.last;
    }
    return std::move(found_);
  }

 private:
  template <typename Test>
  bool any_in(Range range, const Test& test) const {
    for (std::size_t index = range.begin; index < range.end; index = tokens_.after(index)) {
      if (test(tokens_[index])) return true;
    }
    return false;
  }
  bool has(Range range, std::initializer_list<std::string_view> texts) const {
    return any_in(range, [&](const Token& token) { return is_one_of(token, texts); });
  }

  bool may_be_struct_value(Range type) const {
    return !has(type, {"*", "&", "[", "(", "."}) && any_in(type, [&](const Token& token) {
      return structs_.contains(token.text) || is_vector_type(token.text);
    });
  }

  // What the commas divide. With `angles`, those of template arguments divide nothing.
  std::vector<Range> list_in(std::size_t opener, bool angles) const {
    std::vector<Range> items;
    const std::size_t closer = tokens_.partner(opener);
    int depth = 0;
    for (std::size_t begin = opener + 1, i = begin; i <= closer && i < tokens_.size();
         i = tokens_.after(i)) {
      if (angles)
        depth +=
            static_cast<int>(tokens_.opens_angle(i)) - static_cast<int>(tokens_.closes_angle(i));
      if (i == closer || (tokens_[i] == "," && depth <= 0))
        items.push_back({std::exchange(begin, i + 1), i});
    }
    return items;
  }

  void note_type(std::size_t index) {
    const Token& token = tokens_[index];
    if (is_one_of(token, {"struct", "class", "union", "typename"}) &&
        tokens_[index - 1] != "enum") {
      std::size_t name = index + 1;
      if (is_one_of(tokens_[name], {"alignas", "__attribute__"})) name = tokens_.after(name + 1);
      if (tokens_[name].is_word()) structs_.insert(tokens_[name].text);
    } else if (is_one_of(token, {"using", "typedef"})) {
      std::size_t end = index;
      while (end < tokens_.size() && tokens_[end] != ";") end = tokens_.after(end);
      if (may_be_struct_value({index, end}) || has({index, end}, {"struct", "union"})) {
        structs_.insert(tokens_[token == "using" ? index + 1 : end - 1].text);
      }
    }
  }

  // Tokens cannot tell overloads apart, so all with as many parameters must take it by value.
  void note_parameters(std::string_view name, std::size_t opener) {
    const std::vector<Range> parameters = list_in(opener, true);
    std::vector<bool>& by_value =
        by_value_.try_emplace({name, parameters.size()}, parameters.size(), true).first->second;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      by_value[i] = by_value[i] && may_be_struct_value(parameters[i]);
    }
  }

  void note(const Declaration& declaration) {
    if (!declaration.is_function) {
      for (const std::size_t name : declaration.names) variables_.insert(tokens_[name].text);
    }
    if (!declaration.parameters || declaration.names.empty() || !declaration.is.device) return;
    const std::size_t name = declaration.names.front();
    if (tokens_[name] == "operator") return note_operator(declaration);
    note_parameters(tokens_[name].text, *declaration.parameters);
    const std::size_t before = name - 1;
    if (may_be_struct_value({before, name}) || is_one_of(tokens_[before], {">", "auto"})) {
      return_structs_.insert(tokens_[name].text);
    }
  }

  void note_operator(const Declaration& function) {
    const std::size_t name = function.names.front();
    const auto is_struct = [&](Range type) { return may_be_struct_value(type); };
    const bool copies = may_be_struct_value({name - 1, name}) ||
                        std::ranges::any_of(list_in(*function.parameters, true), is_struct);
    // A call operator may well call itself, and then cannot be inlined.
    if (!function.body || !copies || tokens_[name + 1] == "(") return;
    HiddenCopy copy{HiddenCopy::Kind::in_operator, function.first, function.first};
    for (std::size_t index = function.first; index < name; ++index) {
      if (tokens_[index] == "__device__") copy.first = index;
      if (tokens_[index] == "inline") copy.last = index;
    }
    if (tokens_[copy.first] == "__device__") found_.push_back(copy);
  }

  void note_named_lambda(std::size_t index) {
    if (tokens_[index] != "auto" || tokens_[index + 2] != "=" || tokens_[index + 3] != "[") return;
    const std::size_t opener = tokens_.after(index + 3);
    if (tokens_[opener] != "(") return;
    note_parameters(tokens_[index + 1].text, opener);
    return_structs_.insert(tokens_[index + 1].text);
  }

  // The ( of a call whose name is here, or else 0.
  std::size_t arguments_of(std::size_t name) const {
    std::size_t next = name + 1;
    if (tokens_.opens_angle(next)) {
      while (next < tokens_.size() && !is_one_of(tokens_[next], {">", ";"}))
        next = tokens_.after(next);
      ++next;
    }
    return tokens_[name].is_word() && tokens_[next] == "(" ? next : 0;
  }

  bool may_be_in_memory(Range argument) const {
    const Token& first = tokens_[argument.begin];
    if (first == "{" || has(argument, {"<", ">", "?"}) || tokens_[argument.end - 1] == ".")
      return false;
    return first == "*" || references_.contains(first.text) || variables_.contains(first.text) ||
           has(argument, {"[", "->"});
  }

  // And not a declaration's initialiser, which may bind a reference to the result.
  bool is_assignment(std::size_t equals) const {
    if (tokens_[equals] != "=") return false;
    std::size_t target = equals - 1;
    if (tokens_[target] == ")") return true;
    if (tokens_[target] == "]")
      return !is_one_of(tokens_[tokens_.partner(target) - 1], {"auto", "&"});
    if (!tokens_[target].is_word()) return false;
    if (is_one_of(tokens_[target - 1], {".", "->"})) return true;
    if (tokens_[target - 1] == "*") --target;
    return is_one_of(tokens_[target - 1], {";", "{", "}", ")", "else"});
  }

  void search(const Declaration& function) {
    references_.clear();
    for (std::size_t index = function.first; index < function.last; ++index) {
      const bool declares =
          tokens_[index] == "&" && is_one_of(tokens_[index + 2], {"=", ",", ")", ":"});
      if (declares) references_.insert(tokens_[index + 1].text);
      const std::size_t opener = index > *function.body ? arguments_of(index) : 0;
      if (opener == 0) continue;
      const std::size_t closer = tokens_.partner(opener);
      if (return_structs_.contains(tokens_[index].text) && is_assignment(index - 1) &&
          tokens_[closer + 1] == ";") {
        found_.push_back({HiddenCopy::Kind::result, index, closer});
      }
      const std::vector<Range> arguments = list_in(opener, false);
      const auto callee = by_value_.find({tokens_[index].text, arguments.size()});
      for (std::size_t i = 0; callee != by_value_.end() && i < arguments.size(); ++i) {
        if (!callee->second[i] || !may_be_in_memory(arguments[i])) continue;
        found_.push_back({HiddenCopy::Kind::argument, arguments[i].begin, arguments[i].end - 1});
      }
    }
  }

  const Tokens& tokens_;
  const std::vector<Declaration>& declarations_;
  std::set<std::string_view> structs_;     // With their aliases, and templates' type parameters.
  std::set<std::string_view> variables_;   // Those in device or shared memory.
  std::set<std::string_view> references_;  // In the function that is being searched.
  std::set<std::string_view> return_structs_;
  std::map<std::pair<std::string_view, std::size_t>, std::vector<bool>> by_value_;
  std::vector<HiddenCopy> found_;
};

}  // namespace

std::vector<HiddenCopy> find_hidden_copies(const Tokens& tokens,
                                           const std::vector<Declaration>& declarations) {
  return Finder(tokens, declarations).find();
}

}  // namespace cuda_emulator::rewriter
