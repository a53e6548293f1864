#include "app/lesson_engine.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "app/lesson_process.hpp"

namespace life::app {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuiltLesson, name, label, runs_on, worker, problem, checked,
                                   wraps, bits_per_cell)

bool BuiltLesson::has(std::string_view feature) const {
  return std::find(features.begin(), features.end(), feature) != features.end();
}

std::vector<BuiltLesson> built_lessons() {
  const char* list = std::getenv("LIFE_LESSONS");
  if (list == nullptr) return {};
  std::ifstream listing(list);
  std::vector<BuiltLesson> lessons;
  for (const nlohmann::json& entry : nlohmann::json::parse(listing)) {
    BuiltLesson& lesson = lessons.emplace_back(entry);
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
