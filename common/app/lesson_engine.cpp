#include "app/lesson_engine.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "app/lesson_process.hpp"

namespace life::app {

bool BuiltLesson::has(std::string_view feature) const {
  return std::find(features.begin(), features.end(), feature) != features.end();
}

std::vector<BuiltLesson> built_lessons() {
  const char* list = std::getenv("LIFE_LESSONS");
  if (list == nullptr) return {};
  std::ifstream listing(list);
  std::vector<BuiltLesson> lessons;
  // The same kind of JSON as `bench` writes, so that only one has to be compiled.
  for (const auto& entry : nlohmann::ordered_json::parse(listing)) {
    BuiltLesson& lesson = lessons.emplace_back();
    entry.at("name").get_to(lesson.name);
    entry.at("label").get_to(lesson.label);
    entry.at("runs_on").get_to(lesson.runs_on);
    entry.at("worker").get_to(lesson.worker);
    entry.at("problem").get_to(lesson.problem);
    entry.at("checked").get_to(lesson.checked);
    lesson.profiled = entry.value("profiled", "");
    entry.at("wraps").get_to(lesson.wraps);
    entry.at("bits_per_cell").get_to(lesson.bits_per_cell);
    lesson.variant = entry.value("variant", "");
    lesson.features = entry.value("features", lesson.features);
  }
  return lessons;
}

std::unique_ptr<Simulation> start_lesson(const BuiltLesson& lesson, const Config& config, Rule rule,
                                         const std::stop_token& stop) {
  if (lesson.worker.empty()) throw std::runtime_error(lesson.label + ": " + lesson.problem);
  if (rule != conway) throw std::runtime_error(lesson.name + " knows only Conway's rule, B3/S23");
  if (config.edges == Edges::wrap && !lesson.wraps) {
    throw std::runtime_error(lesson.name + " has only dead edges, and cannot wrap");
  }
  return std::make_unique<LessonProcess>(lesson, config, LessonProcess::Purpose::show,
                                         /*generations=*/1, stop);
}

}  // namespace life::app
