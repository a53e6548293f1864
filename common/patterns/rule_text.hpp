// Rules as people write them: "B3/S23", "23/3", "Life", "B36/S23:T100,80".
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "patterns/pattern.hpp"

namespace life::patterns {

// Each takes the whole text and reads its own side of the colon. What cannot be simulated throws a
// PatternError that quotes it and says what kind of thing it is.
Rule parse_rule(std::string_view text);
std::optional<BoundedGrid> parse_grid(std::string_view text);

std::string rule_text(Rule rule);
std::string grid_suffix(const BoundedGrid& grid);

}  // namespace life::patterns
