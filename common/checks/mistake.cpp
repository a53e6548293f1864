#include "checks/mistake.hpp"

#include <utility>

#include "checks/source_lines.hpp"
#include "emulator/format.hpp"

namespace life::checks {

std::string two_decimals(double value) { return fmt::format("{:.2f}", value); }
std::string three_decimals(double value) { return fmt::format("{:.3f}", value); }

Mistake::Mistake(std::string cause, const std::string& headline, const std::string& explanation,
                 const std::vector<cuda_emulator::Witness>& witnesses)
    : Mistake(cuda_emulator::Diagnosis{std::move(cause), cuda_emulator::Severity::error, headline,
                                       witnesses, explanation}) {}

Mistake::Mistake(const cuda_emulator::Diagnosis& diagnosis)
    : cause_(diagnosis.cause),
      feedback_(cuda_emulator::report::as_text(diagnosis, students_source())) {
  if (!diagnosis.scene.memory.empty())
    drawable_ = std::make_shared<cuda_emulator::Diagnosis>(diagnosis);
}

Mistake Mistake::with(const std::string& paragraph) const {
  Mistake longer = *this;
  longer.feedback_ += "\n\n" + paragraph;
  return longer;
}

}  // namespace life::checks
