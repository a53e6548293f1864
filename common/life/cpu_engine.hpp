#pragma once

#include <memory>

#include "life/lesson.hpp"
#include "life/rule.hpp"

namespace life {

// The course's own engine: 64 cells at a time, for any rule and either kind of edge.
// It holds two packed boards.
std::unique_ptr<Simulation> make_cpu_engine(const Config& config, Rule rule = conway);

}  // namespace life
