// A row's estimated time, where there is no GPU to measure on. grading/profile makes it.
#include <cstdio>
#include <nlohmann/json.hpp>

#include "app/bench/measure.hpp"
#include "app/bench/python.hpp"

namespace life::app {

void add_estimate(BenchRow& row, const BuiltLesson& lesson, Size size, const Workload& workload,
                  const std::string& gpu) {
  using Json = nlohmann::ordered_json;
  const Json request{{"worker", lesson.profiled},
                     {"gpu", gpu},
                     {"bits_per_cell", lesson.bits_per_cell},
                     {"width", size.width},
                     {"height", size.height},
                     {"generations", workload.generations},
                     {"seed", workload.seed},
                     {"block_size", lesson.constraints.launch.threads_per_block},
                     {"device_memory", lesson.constraints.device_memory}};
  std::FILE* estimator = start_python("grading.profile.for_bench", {request.dump()}, "r");
  const Json answer = estimator != nullptr ? Json::parse(estimator, nullptr, false) : Json();
  if (estimator != nullptr) pclose(estimator);
  if (!answer.contains("whole")) {
    row.estimate_problem = answer.is_object() ? answer.at("problem") : "Python could not make it";
    return;
  }
  row.estimate = {answer.at("gpu"), answer.at("whole"), answer.at("kernels"),
                  answer.at("transfers"), answer.at("bound")};
}

}  // namespace life::app
