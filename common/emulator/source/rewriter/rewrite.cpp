#include "emulator/source/rewriter/rewrite.hpp"

#include <optional>
#include <vector>

#include "emulator/format.hpp"
#include "emulator/source/rewriter/declarations.hpp"
#include "emulator/source/rewriter/hidden_copies.hpp"
#include "emulator/source/rewriter/tokens.hpp"

namespace cuda_emulator::rewriter {
namespace {

constexpr std::string_view abi = "::cuda_emulator::abi::";

// Tokens are replaced one by one, so whatever lies between them, line ends above all, survives.
class Rewriter {
 public:
  explicit Rewriter(std::string_view source) : source_(source), tokens_(source) {
    for (std::size_t index = 0; index < tokens_.size(); ++index) {
      output_.emplace_back(tokens_[index].text);
    }
  }

  std::string rewrite() {
    for (std::size_t index = 0; index < tokens_.size(); ++index) erase_if_qualifier(index);
    const std::vector<Declaration> declarations = find_declarations(tokens_);
    for (const Declaration& declaration : declarations) rewrite(declaration);
    for (const HiddenCopy& copy : find_hidden_copies(tokens_, declarations)) expose(copy);
    for (std::size_t index = 0; index < tokens_.size(); ++index) {
      if (repeats(index, "<") && tokens_[index - 1] != "operator") rewrite_launch(index);
      if (tokens_[index] == "*" && (tokens_[index - 1] == "->" || tokens_[index - 1] == "."))
        copy_member_pointer(index + 1);
    }

    std::string result;
    std::size_t copied = 0;
    for (std::size_t index = 0; index < tokens_.size(); ++index) {
      result += source_.substr(copied, tokens_[index].offset - copied);
      result += output_[index];
      copied = tokens_[index].offset + tokens_[index].text.size();
    }
    return result += source_.substr(copied);
  }

 private:
  // Blanks of the same length keep the compiler's columns right.
  void erase(std::size_t first, std::size_t end) {
    for (std::size_t index = first; index < end && index < tokens_.size(); ++index) {
      output_[index].assign(tokens_[index].text.size(), ' ');
    }
  }
  void prepend(std::size_t index, const std::string& code) { output_[index].insert(0, code); }
  void append(std::size_t index, const std::string& code) { output_[index] += code; }

  // The tokens on one line, with a blank wherever the source had a gap.
  std::string spell(std::size_t first, std::size_t end) const {
    std::string spelling;
    for (std::size_t index = first; index < end; ++index) {
      const Token& before = tokens_[index - 1];
      if (index > first && before.offset + before.text.size() != tokens_[index].offset) {
        spelling += ' ';
      }
      spelling += tokens_[index].text;
    }
    return spelling;
  }

  bool repeats(std::size_t index, std::string_view bracket) const {
    return tokens_[index] == bracket && tokens_[index + 1] == bracket &&
           tokens_[index + 2] == bracket;
  }

  void erase_if_qualifier(std::size_t index) {
    const Token& token = tokens_[index];
    if (token == "__global__") {
      // A kernel's attributes are found by its address, so it must stay one function.
      output_[index] = "__attribute__((noipa))";
    } else if (is_space_qualifier(token) ||
               (token == "__noinline__" && tokens_[index - 1] != "(")) {
      erase(index, index + 1);
    } else if (token == "__launch_bounds__") {
      erase(index, tokens_.after(index + 1));
    }
  }

  void rewrite(const Declaration& declaration) {
    if (declaration.is_function) {
      if (declaration.is.global && declaration.body && declaration.parameters &&
          !declaration.names.empty()) {
        rewrite_kernel(declaration, *declaration.parameters, *declaration.body);
      }
    } else if (declaration.is.shared) {
      declaration.is.is_extern ? rewrite_dynamic_shared(declaration) : rewrite_shared(declaration);
    } else if (!declaration.is.is_extern && tokens_.at_namespace_scope(declaration.first)) {
      rewrite_symbol(declaration);
    }
  }

  void expose(const HiddenCopy& copy) {
    if (copy.kind == HiddenCopy::Kind::in_operator) {
      // Its uses cannot be told from tokens. Once it is inlined, its copies are ordinary ones.
      output_[copy.first] = "__attribute__((always_inline)) inline";
      if (tokens_[copy.last] == "inline") erase(copy.last, copy.last + 1);
      return;
    }
    prepend(copy.first,
            fmt::format(" {}{}(", abi,
                        copy.kind == HiddenCopy::Kind::argument ? "loaded" : "returned"));
    append(copy.last, ")");
  }

  // g++ miscompiles (object->*table[i])() when it checks bounds: it uses i before it has set it.
  void copy_member_pointer(std::size_t first) {
    std::size_t end = first;
    while (tokens_[end].is_word() || tokens_[end] == "::" || tokens_[end] == "." ||
           tokens_[end] == "[")
      end = tokens_.after(end);
    if (tokens_[first].is_word() && tokens_[end - 1] == "]")
      expose({HiddenCopy::Kind::argument, first, end - 1});
  }

  void rewrite_kernel(const Declaration& kernel, std::size_t parameters, std::size_t body) {
    // A reference must stay one, since on a GPU it would still point at the host's variable.
    std::string captures = "=";
    for (std::size_t i = parameters + 1; i < tokens_.partner(parameters); i = tokens_.after(i)) {
      const bool ends_parameter = tokens_[i + 2] == "," || tokens_[i + 2] == ")";
      if (tokens_[i] == "&" && tokens_[i + 1].is_word() && ends_parameter) {
        captures += fmt::format(", &{}", tokens_[i + 1].text);
      }
    }
    const std::size_t bounds = kernel.launch_bounds.value_or(0) + 1;
    // A label gives an address in the function, which a template or an overload could not name.
    append(body, fmt::format("static const void* cuda_emulator_place = &&cuda_emulator_start; "
                             "cuda_emulator_start: struct cuda_emulator_kernel {{ "
                             "static const void* place() {{ return cuda_emulator_place; }} "
                             "static unsigned bounds() {{ return {0}launch_bounds{2}; }} }}; "
                             "{0}launch<cuda_emulator_kernel>(\"{1}\", [{3}]() mutable -> void {{",
                             abi, tokens_[kernel.names.front()].text,
                             kernel.launch_bounds ? spell(bounds, tokens_.after(bounds)) : "()",
                             captures));
    prepend(kernel.last, "});");
    end_of_kernel_ = kernel.last;
  }

  void erase_storage_class(const Declaration& declaration) {
    for (std::size_t index = declaration.first; index < declaration.last; ++index) {
      if (tokens_[index] == "static" || tokens_[index] == "extern") erase(index, index + 1);
    }
  }

  // The declaration becomes a struct's members, which gives each name's type without parsing it.
  // The name then refers to static storage, so lambdas see it as they would a __shared__ variable.
  void rewrite_shared(const Declaration& shared) {
    const std::string holder = fmt::format("cuda_emulator_shared_{}", shared.first);
    erase_storage_class(shared);
    prepend(shared.first, fmt::format("struct {} {{ ", holder));
    append(shared.last, " };");
    if (shared.last < end_of_kernel_) {
      append(shared.last,
             fmt::format(" (void){}has_shared<cuda_emulator_kernel, {}>;", abi, holder));
    }
    for (const std::size_t index : shared.names) {
      const std::string_view name = tokens_[index].text;
      const std::string shape = fmt::format(", {}shape_of<decltype({}::{})>", abi, holder, name);
      append(shared.last,
             fmt::format(" static {0}SharedStorage<decltype({1}::{2})> {1}_{2}; "
                         "static constexpr auto& {2} = {1}_{2}.value;{3}",
                         abi, holder, name, declaring(index, "declare_shared", shape)));
    }
  }

  void rewrite_dynamic_shared(const Declaration& shared) {
    erase_storage_class(shared);
    for (std::size_t index = shared.first; index < shared.last; ++index) {
      const Token& token = tokens_[index];
      if (token == "alignas" || token == "__attribute__" || token == "__align__") {
        erase(index, tokens_.after(index + 1));
      }
    }
    prepend(shared.first, "typedef ");
    for (const std::size_t index : shared.names) {
      const std::string_view name = tokens_[index].text;
      output_[index] = fmt::format("cuda_emulator_array_{}", index);
      append(
          shared.last,
          fmt::format(" [[maybe_unused]] auto* const {0} = {1}dynamic_shared_array<{2}>(\"{0}\");",
                      name, abi, output_[index]));
      if (tokens_.at_namespace_scope(index))
        append(shared.last, declaring_symbol(index, "constant"));
    }
  }

  void rewrite_symbol(const Declaration& symbol) {
    const char* kind = symbol.is.constant ? "constant" : "device";
    for (const std::size_t index : symbol.names) {
      append(index, " [[gnu::aligned(256)]]");
      append(symbol.last, declaring_symbol(index, symbol.is.managed ? "managed" : kind));
    }
  }

  // A variable's initialiser is the one way to make a call both inside and outside a function.
  std::string declaring(std::size_t name, std::string_view function,
                        const std::string& more) const {
    const std::string_view word = tokens_[name].text;
    return fmt::format(
        " [[maybe_unused]] const bool cuda_emulator_declared_{0} = {1}{2}(&{3}, "
        "sizeof(decltype({3})), \"{3}\"{4});",
        name, abi, function, word, more);
  }
  std::string declaring_symbol(std::size_t name, std::string_view kind) const {
    return declaring(name, "declare_symbol", fmt::format(", {}SymbolKind::{}", abi, kind));
  }

  // The start of the expression that ends just before `end`: `ns::kernel<T>`, `table[i]`, `(*p)`.
  std::size_t start_of_callee(std::size_t end) const {
    std::size_t start = end;
    while (true) {
      for (int depth = tokens_[start - 1] == ">" ? 1 : 0; depth > 0 && start > 1;) {
        --start;
        if (tokens_.closes_group(start) && tokens_.partner(start) < start) {
          start = tokens_.partner(start);
        }
        if (tokens_.closes_angle(start - 1)) ++depth;
        if (tokens_.opens_angle(start - 1) && --depth == 0) --start;
      }
      const Token& last = tokens_[start - 1];
      if ((last == "]" || last == ")") && tokens_.partner(start - 1) < start) {
        start = tokens_.partner(start - 1);
        if (last == "]" || is_name(tokens_[start - 1])) continue;
        return start;
      }
      if (!is_name(last)) return start;
      --start;
      const Token& joint = tokens_[start - 1];
      if (joint != "::" && joint != "." && joint != "->") return start;
      --start;
      if (joint == "::" && tokens_[start - 1] == ")") return start;
    }
  }

  static bool is_name(const Token& token) {
    return token.is_word() && token != "return" && token != "else" && token != "do";
  }

  // The last `>>>(` of the statement, since a template may end in the same way.
  std::optional<std::size_t> find_closer(std::size_t opener) const {
    std::optional<std::size_t> closer;
    for (std::size_t index = opener + 3; index < tokens_.size(); index = tokens_.after(index)) {
      if (tokens_[index] == ";" || tokens_.closes_group(index) || repeats(index, "<")) break;
      if (repeats(index, ">") && tokens_[index + 3] == "(") closer = index;
    }
    return closer;
  }

  void rewrite_launch(std::size_t opener) {
    const std::optional<std::size_t> closer = find_closer(opener);
    const std::size_t callee = start_of_callee(opener);
    if (!closer || callee == opener || tokens_.partner(*closer + 3) == tokens_.size()) return;
    erase(callee, opener + 3);
    erase(*closer, *closer + 3);
    output_[opener] = fmt::format("({}configure(", abi);
    output_[*closer + 2] = "), " + spell(callee, opener);
    append(tokens_.partner(*closer + 3), ")");
  }

  std::string_view source_;
  Tokens tokens_;
  std::vector<std::string> output_;
  std::size_t end_of_kernel_ = 0;  // Of the latest that was rewritten.
};

}  // namespace

std::string rewrite(std::string_view source) { return Rewriter(source).rewrite(); }

}  // namespace cuda_emulator::rewriter
