#include "suite/mistake.hpp"

#include <array>
#include <cstdio>
#include <utility>

#include "suite/source_lines.hpp"

namespace life::checks {
namespace {

std::string with_decimals(double value, int decimals) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.*f", decimals, value);
  return digits.data();
}

}  // namespace

std::string two_decimals(double value) { return with_decimals(value, 2); }
std::string three_decimals(double value) { return with_decimals(value, 3); }

Mistake::Mistake(std::string cause, const std::string& headline, const std::string& explanation,
                 const std::vector<cuda_emulator::Witness>& witnesses)
    : Mistake(cuda_emulator::Diagnosis{std::move(cause), cuda_emulator::Severity::error, headline,
                                       witnesses, explanation}) {}

Mistake::Mistake(const cuda_emulator::Diagnosis& diagnosis)
    : cause_(diagnosis.cause),
      feedback_(cuda_emulator::report::as_text(diagnosis, students_source())) {}

Mistake Mistake::with(const std::string& paragraph) const {
  Mistake longer = *this;
  longer.feedback_ += "\n\n" + paragraph;
  return longer;
}

}  // namespace life::checks
