#include "patterns/built_in.hpp"

#include <array>

#include "patterns/read.hpp"
#include "patterns/scanning.hpp"

namespace life::patterns {
namespace {

struct BuiltIn {
  std::string_view name;
  std::string_view rle;
};

constexpr std::array built_ins = {
    BuiltIn{"acorn", "bo$3bo$2o2b3o!"},
    BuiltIn{"blinker", "3o!"},
    BuiltIn{"block", "2o$2o!"},
    BuiltIn{"diehard", "6bo$2o$bo3b3o!"},
    BuiltIn{"glider", "bo$2bo$3o!"},
    BuiltIn{"gosper-gun",
            "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$"
            "11bo3bo$12b2o!"},
    BuiltIn{"lwss", "bo2bo$o$o3bo$4o!"},
    BuiltIn{"pentadecathlon", "2bo4bo$2ob4ob2o$2bo4bo!"},
    BuiltIn{"pulsar",
            "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$"
            "o4bobo4bo2$2b3o3b3o!"},
    BuiltIn{"r-pentomino", "b2o$2o$bo!"},
};

std::string simplified(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char symbol) { return contains("-_ ", symbol); });
  return letters;
}

}  // namespace

std::optional<Pattern> built_in_pattern(std::string_view name) {
  for (const BuiltIn& built_in : built_ins) {
    if (simplified(built_in.name) == simplified(name)) return read_pattern(built_in.rle, name);
  }
  return std::nullopt;
}

std::string built_in_names() {
  std::string names;
  for (const BuiltIn& built_in : built_ins)
    names.append(names.empty() ? "" : ", ").append(built_in.name);
  return names;
}

}  // namespace life::patterns
