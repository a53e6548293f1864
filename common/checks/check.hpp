// How a lesson's checks are written. Each is a GoogleTest test that also tells the grader what it
// is worth. It passes unless it throws a Mistake, and they run, and are reported, in file order.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "checks/mistake.hpp"

namespace life::checks {

struct Worth {
  enum class Kind { correctness, technique, optional };

  Kind kind;
  int weight;
  // Whether both the starter and the last lesson's answer fail it. A lesson earns no points until
  // such a check passes.
  bool is_new = false;
};

constexpr Worth correctness(int weight) { return {Worth::Kind::correctness, weight}; }
// Technique is read from the emulator's trace, so these checks do not run on a GPU.
constexpr Worth technique(int weight) { return {Worth::Kind::technique, weight}; }
constexpr Worth optional_step{Worth::Kind::optional, 0};
constexpr Worth new_idea(Worth worth) { return {worth.kind, worth.weight, true}; }

void run_check(const char* title, Worth worth, void (*body)());
// The running check's idea has been attempted, so even if it fails, the others earn their points.
void credit_attempt();
// One more case for the check whose Name is `check`, too large to run with every access watched.
// It runs unwatched, beside the checks. Only if it fails there is it run again, and judged.
bool add_large_case(const char* suite, const char* check, std::function<void()> body);
bool add_advice(const char* suite, const char* cause, const char* advice);

}  // namespace life::checks

// `Suite` is Lesson and the lesson's number, such as Lesson03.
#define LESSON_CHECK_WITH(Suite, Name, worth, title, body) \
  TEST(Suite, Name) { ::life::checks::run_check(title, worth, body); }

#define LESSON_CHECK(Suite, Name, worth, title)              \
  void check_##Name();                                       \
  LESSON_CHECK_WITH(Suite, Name, worth, title, check_##Name) \
  void check_##Name()

// What a mistake is likely to mean in this lesson. It follows the feedback for every cause that
// starts with `cause`, whichever check found it.
#define LESSON_ADVICE(Suite, Name, cause, advice) \
  [[maybe_unused]] const bool advice_##Name = ::life::checks::add_advice(#Suite, cause, advice);
