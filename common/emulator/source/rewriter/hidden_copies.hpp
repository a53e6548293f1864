// Finds where device code may copy a struct to or from memory with no hook: as an argument that a
// function takes by value, or as a result that is assigned.
#pragma once

#include <cstddef>
#include <vector>

#include "emulator/source/rewriter/declarations.hpp"
#include "emulator/source/rewriter/tokens.hpp"

namespace cuda_emulator::rewriter {

struct HiddenCopy {
  enum class Kind { argument, result, in_operator };

  Kind kind;
  // The expression's tokens. For an operator's definition: its __device__, and its `inline` if any.
  std::size_t first;
  std::size_t last;
};

std::vector<HiddenCopy> find_hidden_copies(const Tokens& tokens,
                                           const std::vector<Declaration>& declarations);

}  // namespace cuda_emulator::rewriter
