// Finds the functions and variables that carry CUDA's qualifiers.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "emulator/source/rewriter/tokens.hpp"

namespace cuda_emulator::rewriter {

// Every position is an index into the Tokens.
struct Declaration {
  struct Qualifiers {
    bool global = false;
    bool device = false;
    bool host = false;
    bool shared = false;
    bool constant = false;
    bool managed = false;
    bool is_extern = false;
  };

  Qualifiers is;
  std::size_t first = 0;
  std::size_t last = 0;            // The `;` or the body's `}`.
  std::vector<std::size_t> names;  // One for a function, none for a lambda.

  bool is_function = false;
  std::optional<std::size_t> parameters;     // The `(`.
  std::optional<std::size_t> body;           // The `{`.
  std::optional<std::size_t> launch_bounds;  // The word __launch_bounds__.
};

bool is_space_qualifier(const Token& token);

std::vector<Declaration> find_declarations(const Tokens& tokens);

}  // namespace cuda_emulator::rewriter
