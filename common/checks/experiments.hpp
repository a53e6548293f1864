// Habits that no single run can show, so the program is run again. Each throws a Mistake.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "checks/mistake.hpp"
#include "emulator/trace.hpp"

namespace life::checks {

// What is acquired once for the whole process is no leak, so two lifetimes are compared. The
// host's heap may grow by `heap_allowance` bytes for honest reasons, such as a log.
void require_no_growth(const std::vector<cuda_emulator::Resource>& after_one,
                       const std::vector<cuda_emulator::Resource>& after_two,
                       std::int64_t heap_allowance, const char* explanation);

// What a program did about a call that was made to fail.
enum class Reaction { never_failed, reported, coped, ignored };

// For a program that `mistake` stopped. `says_so` is whether it threw, or exited with an error.
Reaction reaction_in(const Mistake& mistake, bool says_so);

// Makes the allocations and the launches of a `normal` run fail, each in a run of its own.
// Returns how many launches there were.
int require_failures_reported(const cuda_emulator::Trace& normal,
                              const std::function<Reaction(const cuda_emulator::Options&)>& run);

}  // namespace life::checks
