// A lesson in its own process, behind the same interface as any other simulation.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/lesson_engine.hpp"
#include "life/board.hpp"
#include "life/row_access.hpp"
#include "worker/worker.hpp"

namespace life::app {

// Every call throws std::runtime_error, with one plain line, if the lesson fails.
class LessonProcess final : public AnalysedSimulation, public RowAccess {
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
  void advance(int generations) override;
  void store(Board& board) override;
  void load_rows(int first, const Board& rows) override;
  void store_rows(int first, Board& rows) override;
  const std::uint8_t* heat_map() override;
  Census census() override;

  // Has the last call's time, and its trace or the GPU's spans where there are any.
  const worker::Reply& last_reply() const { return last_reply_; }
  // Whether the calls that follow record the GPU's spans, which slows them a little.
  void set_profiled(bool profiled) { profiled_ = profiled; }
  std::optional<double> reported_occupancy() const { return occupancy_; }
  std::uint64_t peak_device_bytes() const { return peak_device_bytes_; }  // On the emulator.
  const std::string& device() const { return device_; }
  double setup_seconds() const { return setup_seconds_; }
  // For each label that the lesson gave report_time(), the median in milliseconds.
  std::map<std::string, double> reported_times() const;

 private:
  worker::Request request(worker::Command command) const;
  void store_as_asked(const worker::Request& asked, Board& board);
  const worker::Reply& accept(worker::Reply reply);
  [[noreturn]] void fail(const std::string& reason) const;

  BuiltLesson lesson_;
  Config config_;
  Purpose purpose_;
  worker::Worker worker_;
  std::string device_;
  double setup_seconds_ = 0;
  bool profiled_ = false;
  worker::Reply last_reply_;
  std::optional<double> occupancy_;
  std::uint64_t peak_device_bytes_ = 0;
  std::vector<std::uint8_t> heat_map_;
  std::map<std::string, std::vector<double>> times_;
};

double median(std::vector<double> values);

}  // namespace life::app
