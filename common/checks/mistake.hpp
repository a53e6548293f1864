// What a failed check tells the student.
#pragma once

#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "emulator/report/layout.hpp"
#include "emulator/text.hpp"
#include "emulator/trace.hpp"

namespace life::checks {

using cuda_emulator::counted;
using cuda_emulator::text;
using cuda_emulator::report::wrapped;

class Mistake : public std::exception {
 public:
  // `cause` is a stable name for the kind of mistake. Each witness gets the student's own line.
  Mistake(std::string cause, const std::string& headline, const std::string& explanation,
          const std::vector<cuda_emulator::Witness>& witnesses = {});
  explicit Mistake(const cuda_emulator::Diagnosis& diagnosis);

  const std::string& cause() const { return cause_; }
  // The emulator's own, if it has a scene to draw.
  const std::shared_ptr<const cuda_emulator::Diagnosis>& drawable() const { return drawable_; }
  const char* what() const noexcept override { return feedback_.c_str(); }

  // Adds a paragraph, to be shown as it is.
  Mistake with(const std::string& paragraph) const;

 private:
  std::string cause_;
  std::string feedback_;
  std::shared_ptr<const cuda_emulator::Diagnosis> drawable_;
};

inline cuda_emulator::Witness launch_of(const cuda_emulator::Operation& kernel) {
  return {"kernel " + kernel.name + " is launched", kernel.site};
}

// "1.25"
std::string two_decimals(double value);
std::string three_decimals(double value);

}  // namespace life::checks
