#include "app/engine.hpp"

#include <filesystem>
#include <stdexcept>

#include "app/lesson_engine.hpp"
#include "life/board.hpp"
#include "life/cpu_engine.hpp"
#include "patterns/scanning.hpp"

namespace life::app {
namespace {

Engine engine_for(const BuiltLesson& lesson) {
  // A lesson has two boards of its own. The emulator also holds the two that a GPU would.
  const int boards = lesson.runs_on == "emulator" ? 4 : 2;
  constexpr int copy_in_transit = 1;
  return {.label = lesson.label,
          .runs_on = lesson.runs_on,
          .bits_per_cell = boards * lesson.bits_per_cell + copy_in_transit,
          .start = [lesson](const Config& config, Rule rule, const std::stop_token& stop) {
            return start_lesson(lesson, config, rule, stop);
          }};
}

// By its number ("3", "03"), its folder's name or its folder's path.
bool is_called(const BuiltLesson& lesson, const std::string& wanted) {
  const std::string name = (std::filesystem::path(wanted) / "").parent_path().filename();
  const auto number = patterns::to_integer(name);
  return number ? number == patterns::to_integer(lesson.name.substr(0, lesson.name.find('-')))
                : name == lesson.name;
}

}  // namespace

std::string Engine::description() const { return label + " on the " + runs_on; }

double Engine::bytes_needed(Size board) const {
  return static_cast<double>(Board::bytes_for(board.width, board.height)) * (1 + bits_per_cell);
}

Engine cpu_engine() {
  return {.label = "the built-in engine",
          .runs_on = "cpu",
          .bits_per_cell = 2,
          .start = [](const Config& config, Rule rule, const std::stop_token& /*stop*/) {
            return make_cpu_engine(config, rule);
          }};
}

std::vector<Option> engine_options(EngineChoices& choices) {
  return {
      {"--lesson", "NN", "Use your file for this lesson as the engine",
       [&](const std::string& text) { choices.lesson = text; }},
      {"--solution", "", "Use the lesson's solution in place of your file",
       [&](const std::string&) { choices.solution = true; }},
  };
}

Engines find_engines(const EngineChoices& choices) {
  const std::vector<BuiltLesson> lessons = built_lessons();
  if (lessons.empty() && (choices.lesson || choices.solution)) {
    throw std::runtime_error(
        "lessons run through `./course run` and `./course view`, which build them");
  }
  Engines engines{{cpu_engine()}};
  for (const BuiltLesson& lesson : lessons) {
    if (choices.lesson && is_called(lesson, *choices.lesson)) engines.chosen = engines.all.size();
    engines.all.push_back(engine_for(lesson));
  }
  if (choices.lesson && engines.chosen == 0)
    throw std::runtime_error("there is no lesson " + *choices.lesson);
  return engines;
}

}  // namespace life::app
