#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

#include "app/engine.hpp"

namespace life::app {

// A simulation that is started, used and ended on a thread of its own, so that a lesson cannot
// freeze the window wherever it hangs. Destroying this ends the lesson's process too.
class EngineThread {
 public:
  using Job = std::function<void(Simulation&)>;

  EngineThread(Engine engine, Config config, Rule rule);

  // One job at a time. The first starts the engine, and its future throws if that fails.
  std::future<void> run(Job job);

 private:
  void serve(const std::stop_token& stop);

  Engine engine_;
  Config config_;
  Rule rule_;
  std::mutex mutex_;
  std::condition_variable_any job_arrived_;
  Job job_;
  std::promise<void> job_done_;
  std::jthread thread_;  // Last, so that it is joined while the rest still exists.
};

}  // namespace life::app
