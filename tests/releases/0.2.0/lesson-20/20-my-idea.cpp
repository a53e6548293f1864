#include "suite/boards.hpp"
#include "suite/gpu_habits.hpp"

namespace life::checks {
namespace {

LESSON_CHECK(Lesson20, FewLaunches, new_idea(technique(4)), "TODO 1: at most 4 launches") {
  const Measurement& run = Measurement::of();
  run.require(run.tally().launches <= 4,
              Mistake("many-launches", "A generation takes over 4 launches", "Use fewer strips."));
}

LESSON_PLAYS_LIFE(Lesson20, correctness(2))
LESSON_CLEANS_UP_AND_CHECKS_ERRORS(Lesson20, technique(1))

}  // namespace
}  // namespace life::checks
