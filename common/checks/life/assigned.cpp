#include "checks/life/assigned.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "checks/life/wrong_board.hpp"
#include "checks/session.hpp"
#include "life/reference.hpp"

namespace life::checks {
namespace {

constexpr const char* see_own_version = " ./course variant shows your own.";
constexpr int most_counted = 10;

// For each 3 x 3 block, what the student's code made of its centre. The edges are left out.
using Outcomes = std::array<std::optional<bool>, 512>;

std::optional<Outcomes> outcomes_in(const Comparison& comparison) {
  const Board& previous = comparison.previous;
  Outcomes outcomes;
  for (int y = 1; y + 1 < previous.height(); ++y) {
    for (int x = 1; x + 1 < previous.width(); ++x) {
      int block = 0;
      for (int i = 0; i < 9; ++i) block |= previous.get(x + i % 3 - 1, y + i / 3 - 1) ? 1 << i : 0;
      const bool lives = comparison.actual.cells.get(x, y);
      if (outcomes[block] == !lives) return std::nullopt;
      outcomes[block] = lives;
    }
  }
  constexpr int telling = 200;
  const bool are_few = std::count(outcomes.begin(), outcomes.end(), std::nullopt) > 512 - telling;
  return are_few ? std::nullopt : std::optional(outcomes);
}

// The rule, if the outcomes depend on nothing but the centre and the count by these weights.
std::optional<Rule> rule_with(const Weights& weights, const Outcomes& outcomes) {
  std::array<std::array<unsigned, 2>, 2> counts{};  // By the centre, and then by the outcome.
  for (int block = 0; block < 512; ++block) {
    if (const std::optional<bool> lives = outcomes[block]) {
      int count = 0;
      for (int i = 0; i < 9; ++i) count += (block >> i & 1) * weights[i];
      std::array<unsigned, 2>& seen = counts[block >> 4 & 1];
      seen[*lives ? 1 : 0] |= 1U << count;
      if ((seen[0] & seen[1]) != 0) return std::nullopt;
    }
  }
  // With a rule that ignores the count, any weights would fit.
  if (counts[0][0] == 0 || counts[0][1] == 0) return std::nullopt;
  return Rule{static_cast<std::uint16_t>(counts[0][1]), static_cast<std::uint16_t>(counts[1][1])};
}

bool differs_inside(const Comparison& comparison) {
  const Board& expected = comparison.expected;
  for (int y = 1; y + 1 < expected.height(); ++y) {
    for (int x = 1; x + 1 < expected.width(); ++x) {
      if (expected.get(x, y) != comparison.actual.cells.get(x, y)) return true;
    }
  }
  return false;
}

std::string counts_of(unsigned bits) {
  std::string words;
  for (int count = 0; count <= most_counted; ++count) {
    if ((bits >> count & 1) != 0) words += text(words.empty() ? "" : ", ", count);
  }
  return words.empty() ? "no count" : words;
}

std::string rows_of(const Weights& w) {
  return text(w[0], " ", w[1], " ", w[2], " / ", w[3], " . ", w[5], " / ", w[6], " ", w[7], " ",
              w[8]);
}

std::optional<Finding> find_other_weights(const Outcomes& outcomes) {
  const Weights& own = assigned().weights;
  std::array others{own[0], own[1], own[2], own[3], own[5], own[6], own[7], own[8]};
  std::ranges::sort(others);
  do {
    const auto [a, b, c, d, e, f, g, h] = others;
    if (const Weights weights{a, b, c, d, 0, e, f, g, h}; rule_with(weights, outcomes)) {
      return Finding{
          "another-version",
          text("This plays another version than yours. It weighs the neighbours ", rows_of(weights),
               ", row by row, and yours has ", rows_of(own), ".", see_own_version)};
    }
  } while (std::ranges::next_permutation(others).found);
  return std::nullopt;
}

}  // namespace

const Variant& assigned() {
  static const Variant variant = Variant::parse(session().variant);
  return variant;
}

Board expected_after(const Board& board, int generations, Edges edges) {
  return assigned().is_conways() ? reference_advance(board, generations, edges)
                                 : assigned().advance(board, generations, edges);
}

std::optional<Finding> find_wrong_version(const Comparison& comparison) {
  const std::optional<Outcomes> outcomes =
      assigned().is_conways() ? std::nullopt : outcomes_in(comparison);
  if (!outcomes) return std::nullopt;
  if (const auto rule = rule_with(assigned().weights, *outcomes)) {
    const Rule own = assigned().rule;
    if (!differs_inside(comparison)) {
      if (comparison.edges == Edges::wrap) return std::nullopt;
      return Finding{"wrong-at-edges",
                     text("Only cells at the edges are wrong. In your version, all beyond one side "
                          "is alive, corners included, unless the edges wrap.",
                          see_own_version)};
    }
    return Finding{"another-rule",
                   text("The count is right, but the rule is not yours. Here a cell is born with ",
                        counts_of(rule->birth), " and survives with ", counts_of(rule->survival),
                        ". Yours is born with ", counts_of(own.birth), " and survives with ",
                        counts_of(own.survival), ".")};
  }
  if (const auto rule = rule_with(Variant{}.weights, *outcomes)) {
    return Finding{
        "not-your-version",
        text(*rule == conway ? "This plays Conway's Life, as the starter and the public "
                               "solution do. Each student has a version of their own."
                             : "This counts each neighbour once. Your version weighs them.",
             see_own_version)};
  }
  return find_other_weights(*outcomes);
}

}  // namespace life::checks
