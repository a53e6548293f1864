#include "patterns/rule_text.hpp"

#include <algorithm>
#include <cstdint>

#include "patterns/scanning.hpp"

namespace life::patterns {
namespace {

constexpr int most_neighbours = 8;

std::string without_blanks(std::string text) {
  std::erase_if(text, is_blank);
  return text;
}

// Removes leading digits from the text, and returns them as a set of neighbour counts.
std::uint16_t take_counts(std::string_view& text) {
  std::uint16_t counts = 0;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '0' + most_neighbours;
       text.remove_prefix(1)) {
    counts |= 1U << (text[0] - '0');
  }
  return counts;
}

bool take(std::string_view& text, char symbol) {
  if (!text.starts_with(symbol)) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<Rule> to_rule(std::string_view text) {
  if (text == "life" || text == "conway") return conway;
  Rule rule{0, 0};
  if (take(text, 'b')) {
    rule.birth = take_counts(text);
    take(text, '/');
    if (take(text, 's')) rule.survival = take_counts(text);
  } else if (take(text, 's')) {
    rule.survival = take_counts(text);
    take(text, '/');
    if (take(text, 'b')) rule.birth = take_counts(text);
  } else {  // With no letters, survival comes first.
    rule.survival = take_counts(text);
    if (!take(text, '/')) return std::nullopt;
    rule.birth = take_counts(text);
  }
  return text.empty() ? std::optional(rule) : std::nullopt;
}

// What a text that is no B/S rule most likely is.
std::string_view kind_of_rule(std::string_view text) {
  const auto starts_with_number_after = [text](char letter) {
    return text.size() > 1 && text[0] == letter && is_digit(text[1]);
  };
  const auto has_only = [text](std::string_view symbols) {
    return text.find_first_not_of(symbols) == std::string_view::npos;
  };
  if (text.ends_with("history") || text.ends_with("super")) return "a rule with more than 2 states";
  if (starts_with_number_after('r')) return "a Larger than Life rule";
  if (starts_with_number_after('w')) return "a one-dimensional rule";
  if (text.starts_with("map")) return "a non-totalistic rule";
  if (std::count(text.begin(), text.end(), '/') == 2) return "a Generations rule";
  if (has_only("bs/0123456789")) return "not a rule";
  if (has_only("bs/012345678h") && text.ends_with('h')) return "a rule for a hexagonal grid";
  if (has_only("bs/012345678v") && text.ends_with('v')) return "a rule for 4 neighbours";
  if (has_only("bs/_012345678-cekainyqjrtwz") && std::any_of(text.begin(), text.end(), is_digit)) {
    return "a non-totalistic rule";
  }
  return "an unknown rule";
}

std::string counts_text(std::uint16_t counts) {
  std::string digits;
  for (int count = 0; count <= most_neighbours; ++count) {
    if (((counts >> count) & 1) != 0) digits += std::to_string(count);
  }
  return digits;
}

}  // namespace

Rule parse_rule(std::string_view text) {
  const std::string_view name = trimmed(take_until(text, ":"));
  const std::string plain = without_blanks(lower_case(name));
  const std::optional<Rule> rule = to_rule(plain);
  if (!rule) {
    throw PatternError(in_quotes(name) + " is " + std::string(kind_of_rule(plain)) +
                       "; only birth/survival rules such as B3/S23 can be simulated");
  }
  if (rule->next(false, 0)) {
    throw PatternError(in_quotes(name) +
                       " is a B0 rule, which brings empty space to life; it cannot be simulated");
  }
  return *rule;
}

std::optional<BoundedGrid> parse_grid(std::string_view text) {
  std::string_view suffix = text;
  take_until(suffix, ":");
  const std::string plain = without_blanks(lower_case(suffix));
  if (plain.empty()) return std::nullopt;

  const auto refusal = [text](const std::string& kind) {
    return PatternError(in_quotes(trimmed(text)) + " asks for " + kind +
                        "; only a plane (:P80,60) or a torus (:T80,60) can be simulated");
  };
  switch (plain[0]) {
    case 'p':
    case 't': break;
    case 'k': throw refusal("a Klein bottle");
    case 'c': throw refusal("a cross-surface");
    case 's': throw refusal("a sphere");
    default: throw refusal("an unknown kind of grid");
  }
  if (contains(plain, '+') || contains(plain, '-')) throw refusal("a grid with a shifted edge");

  std::string_view sides = std::string_view(plain).substr(1);
  const auto width = to_integer(take_until(sides, ","));
  const auto height = contains(plain, ',') ? to_integer(sides) : width;
  if (!width || !height) throw refusal("a grid with no clear size");
  if (*width == 0 || *height == 0) throw refusal("a grid with an infinite side");
  if (is_too_large(*width, *height)) {
    throw PatternError(in_quotes(trimmed(text)) + " asks for too large a grid: " + size_limit());
  }
  return BoundedGrid{{static_cast<int>(*width), static_cast<int>(*height)},
                     plain[0] == 't' ? Edges::wrap : Edges::dead};
}

std::string rule_text(Rule rule) {
  return "B" + counts_text(rule.birth) + "/S" + counts_text(rule.survival);
}

std::string grid_suffix(const BoundedGrid& grid) {
  return (grid.edges == Edges::wrap ? ":T" : ":P") + std::to_string(grid.size.width) + "," +
         std::to_string(grid.size.height);
}

}  // namespace life::patterns
