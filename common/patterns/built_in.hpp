// Well-known patterns that can be asked for by name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "patterns/pattern.hpp"

namespace life::patterns {

// Case, hyphens and spaces in the name do not matter.
std::optional<Pattern> built_in_pattern(std::string_view name);

// "acorn, blinker, ..."
std::string built_in_names();

}  // namespace life::patterns
