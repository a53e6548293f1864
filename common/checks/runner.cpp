#include "checks/runner.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "checks/check.hpp"
#include "checks/session.hpp"
#include "checks/source_lines.hpp"
#include "emulator/report/json.hpp"
#include "files/atomic_file.hpp"

namespace life::checks {
namespace {

using nlohmann::json;

json& results() {
  static json checks = json::array();
  return checks;
}

const char* name_of(Worth::Kind kind) {
  if (kind == Worth::Kind::correctness) return "correctness";
  return kind == Worth::Kind::technique ? "technique" : "optional";
}

struct Advice {
  std::string suite;
  std::string cause;
  std::string words;
};

std::vector<Advice>& all_advice() {
  static std::vector<Advice> advice;
  return advice;
}

struct LargeCase {
  std::string suite;
  std::string check;
  std::function<void()> body;
};

std::vector<LargeCase>& large_cases() {
  static std::vector<LargeCase> cases;
  return cases;
}

Mistake with_advice(const Mistake& mistake) {
  const std::string suite = ::testing::UnitTest::GetInstance()->current_test_suite()->name();
  for (const Advice& advice : all_advice()) {
    if (advice.suite == suite && mistake.cause().starts_with(advice.cause)) {
      return mistake.with(wrapped(advice.words));
    }
  }
  return mistake;
}

std::optional<Mistake> attempt(void (*body)()) {
  // Waiting for an endless loop once is enough. The checks that follow it fail with it.
  static std::optional<Mistake> hang;
  if (hang) return hang;
  try {
    body();
    return std::nullopt;
  } catch (const Mistake& mistake) {
    if (mistake.cause() == "endless-loop" || mistake.cause() == "timeout") hang = mistake;
    return with_advice(mistake);
  }
}

// What goes with the first failure. With none, the first check that printed has its say.
json& evidence() {
  static json kept{{"printed", nullptr}, {"finding", nullptr}};
  return kept;
}

void keep_evidence(const Mistake* mistake) {
  static bool has_failed = false;
  const Printout& printout = session().printout;
  const bool is_first_failure = mistake != nullptr && !std::exchange(has_failed, true);
  if (!printout.start.empty() && (is_first_failure || evidence()["printed"].is_null())) {
    evidence()["printed"] = {
        {"start", printout.start}, {"lines", printout.lines}, {"run", printout.run}};
  }
  if (is_first_failure && mistake->drawable()) {
    evidence()["finding"] = cuda_emulator::report::as_json(*mistake->drawable(), students_source());
  }
}

// The first that fails, or null. A lesson's advice is about small cases, so there is none here.
json run_large_cases(const std::string& suite, std::size_t first) {
  for (std::size_t number = first; number < large_cases().size(); ++number) {
    const LargeCase& one = large_cases()[number];
    try {
      if (one.suite == suite) one.body();
    } catch (const Mistake& mistake) {
      return {{"number", number},
              {"check", one.check},
              {"cause", mistake.cause()},
              {"feedback", mistake.what()}};
    }
  }
  return nullptr;
}

int run(const char* settings_file, const char* report_file, Exercise& exercise) {
  std::ifstream settings_text(settings_file);
  const json settings = json::parse(settings_text);
  Session& current = session();
  settings.at("command").get_to(current.command);
  current.program = settings.at("program").get<std::string>();
  current.source = settings.at("source").get<std::string>();
  settings.at("on_gpu").get_to(current.on_gpu);
  settings.at("stops_at_first_loss").get_to(current.stops_at_first_loss);
  settings.at("only_screens").get_to(current.only_screens);
  const std::string suite = "Lesson" + settings.at("lesson").get<std::string>();
  const json& first_large_case =
      settings.at("first_large_case");  // Null for the checks themselves.
  settings.at("seed").get_to(current.seed);
  current.variant = settings.value("variant", "");
  current.picture = settings.at("picture").get<std::string>();
  settings.at("picture_shown").get_to(current.picture_shown);

  json report{{"unusable", ""}, {"device", ""}, {"notes", json::array()}};
  if (const Exercise::Platform platform = exercise.start(); platform.unusable) {
    report["unusable"] = *platform.unusable;
  } else if (!first_large_case.is_null()) {
    report["large_failure"] = run_large_cases(suite, first_large_case);
    report["all_passed"] = report["large_failure"].is_null();
  } else {
    report["device"] = platform.name;
    // Set here, so that GoogleTest's environment variables cannot leave out or repeat a check.
    ::testing::GTEST_FLAG(filter) = suite + ".*";
    ::testing::GTEST_FLAG(repeat) = 1;
    ::testing::GTEST_FLAG(shuffle) = false;
    ::testing::GTEST_FLAG(fail_fast) = false;
    ::testing::GTEST_FLAG(catch_exceptions) = false;
    unsetenv("GTEST_TOTAL_SHARDS");
    unsetenv("GTEST_SHARD_INDEX");
    report["all_passed"] = RUN_ALL_TESTS() == 0;
    if (results().empty()) throw std::runtime_error("the lesson has no checks in tests/lessons");
    if (!current.on_gpu && !exercise.is_the_assigned_task()) {
      for (json& check : results()) check["is_new"] = false;
      report["is_off_task"] = true;
    }
  }
  exercise.finish();

  report.update(evidence());
  report["checks"] = results();
  report["counted_on"] = current.counted_on;
  report["counts"] = json::array();
  for (const Count& count : current.counts) {
    report["counts"].push_back(json::array({count.title, count.value}));
  }
  for (const cuda_emulator::Diagnosis& note : current.notes) {
    report["notes"].push_back(Mistake(note).what());
  }
  report["fault"] = current.fault;
  report["stalled"] = current.stalled;
  files::write_file(report_file, report.dump(-1, ' ', false, json::error_handler_t::replace));
  return report.value("all_passed", false) ? 0 : 1;
}

}  // namespace

Session& session() {
  static Session instance;
  return instance;
}

void credit_attempt() { session().is_attempted = true; }

bool add_large_case(const char* suite, const char* check, std::function<void()> body) {
  large_cases().push_back({suite, check, std::move(body)});
  return true;
}

bool add_advice(const char* suite, const char* cause, const char* advice) {
  all_advice().push_back({suite, cause, advice});
  return true;
}

void run_check(const char* title, Worth worth, void (*body)()) {
  if (session().on_gpu && worth.kind != Worth::Kind::correctness) {
    GTEST_SKIP() << "only the emulator can see technique";
  }
  static bool has_lost_points = false;
  if (has_lost_points && session().stops_at_first_loss) GTEST_SKIP() << "the cause is known";
  session().printout = {};
  session().is_attempted = false;
  const std::optional<Mistake> mistake = attempt(body);
  keep_evidence(mistake && worth.kind != Worth::Kind::optional ? &*mistake : nullptr);
  has_lost_points |= mistake && worth.weight > 0;
  const ::testing::TestInfo& test = *::testing::UnitTest::GetInstance()->current_test_info();
  const bool is_hidden = std::filesystem::path(test.file()).parent_path().filename() == "hidden";
  results().push_back({{"name", test.name()},
                       {"is_hidden", is_hidden},
                       {"title", title},
                       {"kind", name_of(worth.kind)},
                       {"weight", worth.weight},
                       {"is_new", worth.is_new},
                       {"passed", !mistake},
                       {"is_attempted", mistake && session().is_attempted},
                       {"cause", mistake ? mistake->cause() : ""},
                       {"feedback", mistake ? mistake->what() : ""}});
  if (mistake && worth.kind != Worth::Kind::optional) FAIL() << mistake->what();
}

int run_checks(int count, char** arguments, Exercise& exercise) {
  ::testing::InitGoogleTest(&count, arguments);
  try {
    if (count != 3) throw std::runtime_error("usage: lesson-checks SETTINGS.json REPORT.json");
    return run(arguments[1], arguments[2], exercise);
  } catch (const std::exception& error) {
    std::cerr << "lesson-checks: " << error.what() << '\n';
    return 2;
  }
}

}  // namespace life::checks
