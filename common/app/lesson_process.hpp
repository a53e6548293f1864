// A lesson in its own process, behind the same interface as any other simulation.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/lesson_engine.hpp"
#include "life/board.hpp"
#include "worker/worker.hpp"

namespace life::app {

// Every call throws std::runtime_error, with one plain line, if the lesson fails.
class LessonProcess final : public Simulation {
 public:
  enum class Purpose {
    show,   // The lesson's output is the user's to see, and at the end so are its own timers.
    time,   // Its output is kept out of the table.
    count,  // Runs the diagnosed build.
  };

  // `generations` is the most that one call will ask for, which sets the time limit.
  LessonProcess(const BuiltLesson& lesson, const Config& config, Purpose purpose,
                int generations = 1, const std::stop_token& stop = {});
  ~LessonProcess() override;

  void load(const Board& board) override;
  void advance(int generations) override { advance(generations, false); }
  void store(Board& board) override;

  // The reply has the time, and the trace or the GPU's spans where there are any.
  worker::Reply advance(int generations, bool profiled);
  const std::string& device() const { return device_; }
  double setup_seconds() const { return setup_seconds_; }
  // For each label that the lesson gave report_time(), the median in milliseconds.
  std::map<std::string, double> reported_times() const;

 private:
  worker::Request request(worker::Command command) const;
  worker::Reply accept(worker::Reply reply);
  [[noreturn]] void fail(const std::string& reason) const;

  BuiltLesson lesson_;
  Config config_;
  Purpose purpose_;
  worker::Worker worker_;
  std::string device_;
  double setup_seconds_ = 0;
  std::map<std::string, std::vector<double>> times_;
};

double median(std::vector<double> values);

}  // namespace life::app
