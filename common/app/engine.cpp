#include "app/engine.hpp"

#include <cctype>
#include <filesystem>
#include <limits>
#include <stdexcept>

#include "app/lesson_engine.hpp"
#include "app/option_values.hpp"
#include "life/board.hpp"
#include "life/cpu_engine.hpp"

namespace life::app {
namespace {

Engine engine_for(const BuiltLesson& lesson) {
  // A lesson has two boards of its own. The emulator also holds the two that a GPU would.
  const int boards = lesson.runs_on == "emulator" ? 4 : 2;
  const int heat_maps = lesson.has("analysis") ? 3 * 8 : 0;  // On the device, the host and here.
  constexpr int copy_in_transit = 1;
  return {.label = lesson.label,
          .runs_on = lesson.runs_on,
          .bits_per_cell = boards * lesson.bits_per_cell + heat_maps + copy_in_transit,
          .start =
              [lesson](const Config& config, Rule rule, const std::stop_token& stop) {
                return start_lesson(lesson, config, rule, stop);
              },
          .analyses = lesson.has("analysis")};
}

// An option that the engine would ignore is refused.
void constrain(BuiltLesson* lesson, const EngineChoices& choices) {
  const auto require = [&](bool is_given, const std::string& option, const std::string& feature) {
    if (!is_given || (lesson != nullptr && lesson->has(feature))) return;
    throw std::runtime_error(option + " needs a --lesson with the feature \"" + feature +
                             "\" in lessons/course.json");
  };
  require(choices.blocks.has_value(), "--blocks", "launch-shape");
  require(choices.block_size.has_value(), "--block-size", "launch-shape");
  require(choices.device_memory.has_value(), "--device-memory", "memory-budget");
  if (lesson == nullptr) return;
  lesson->constraints = {
      {choices.blocks.value_or(0), choices.block_size.value_or(LaunchShape{}.threads_per_block)},
      choices.device_memory.value_or(0)};
}

// By its number ("3", "03", "06b", "03-blank"), its folder's name or its folder's path.
bool is_called(const BuiltLesson& lesson, const std::string& wanted) {
  const auto plain = [](std::string number) {
    for (char& letter : number) letter = static_cast<char>(std::tolower(letter));
    return number.erase(0, number.find_first_not_of('0'));
  };
  const std::filesystem::path folder = (std::filesystem::path(wanted) / "").parent_path();
  const std::string number = lesson.name.substr(0, lesson.name.find('-')) +
                             (lesson.name.ends_with("/blank") ? "-blank" : "");
  return plain(folder.filename()) == plain(number) ||
         ("/" + folder.string()).ends_with("/" + lesson.name);
}

}  // namespace

std::string Engine::description() const { return label + " on the " + runs_on; }

double Engine::bytes_needed(Size board) const {
  return static_cast<double>(Board::bytes_for(board.width, board.height)) * (1 + bits_per_cell);
}

Engine cpu_engine(int cores) {
  return {.label = "the built-in engine",
          .runs_on = "cpu",
          .bits_per_cell = 2,
          .start = [cores](const Config& config, Rule rule, const std::stop_token& /*stop*/) {
            return make_cpu_engine(config, rule, plan_cpu_engine(config, cores));
          }};
}

std::vector<Option> engine_options(EngineChoices& choices) {
  return {
      {"--lesson", "NN", "Use your file for this lesson as the engine",
       [&](const std::string& text) { choices.lesson = text; }},
      {"--solution", "", "Use the lesson's solution in place of your file",
       [&](const std::string&) { choices.solution = true; }},
      {"--blocks", "N", "Lesson 09: launch this many blocks (default: the lesson chooses)",
       [&](const std::string& text) {
         choices.blocks = to_int(text, 1, std::numeric_limits<int>::max());
       }},
      {"--block-size", "N", "Lesson 09: threads per block (default: 256)",
       [&](const std::string& text) { choices.block_size = to_block_size(text); }},
      {"--device-memory", "BYTES", "Lesson 11: its budget (default: a quarter of a byte per cell)",
       [&](const std::string& text) { choices.device_memory = to_bytes(text); }},
  };
}

Engines find_engines(const EngineChoices& choices, int cores) {
  std::vector<BuiltLesson> lessons = built_lessons();
  if (lessons.empty() && (choices.lesson || choices.solution)) {
    throw std::runtime_error(
        "lessons run through `./course run` and `./course view`, which build them");
  }
  BuiltLesson* chosen = nullptr;
  for (BuiltLesson& lesson : lessons) {
    if (choices.lesson && is_called(lesson, *choices.lesson)) chosen = &lesson;
  }
  if (choices.lesson && chosen == nullptr)
    throw std::runtime_error("there is no lesson " + *choices.lesson);
  constrain(chosen, choices);

  Engines engines{{cpu_engine(cores)}};
  for (const BuiltLesson& lesson : lessons) {
    if (&lesson == chosen) engines.chosen = engines.all.size();
    if (lesson.has("tuned-path")) engines.tuned = engines.all.size();
    if (lesson.has("small-board-path")) engines.tuned_for_small_boards = engines.all.size();
    engines.all.push_back(engine_for(lesson));
  }
  return engines;
}

}  // namespace life::app
