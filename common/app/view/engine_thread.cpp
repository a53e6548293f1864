#include "app/view/engine_thread.hpp"

#include <memory>
#include <utility>

namespace life::app {

EngineThread::EngineThread(Engine engine, Config config, Rule rule)
    : engine_(std::move(engine)),
      config_(config),
      rule_(rule),
      thread_([this](const std::stop_token& stop) { serve(stop); }) {}

std::future<void> EngineThread::run(Job job) {
  const std::lock_guard lock(mutex_);
  job_ = std::move(job);
  job_done_ = {};
  job_arrived_.notify_one();
  return job_done_.get_future();
}

void EngineThread::serve(const std::stop_token& stop) {
  std::unique_ptr<Simulation> simulation;
  std::unique_lock lock(mutex_);
  while (job_arrived_.wait(lock, stop, [this] { return job_ != nullptr; })) {
    try {
      const Job job = std::exchange(job_, nullptr);
      if (!simulation) simulation = engine_.start(config_, rule_, stop);
      job(*simulation);
      job_done_.set_value();
    } catch (...) {
      job_done_.set_exception(std::current_exception());
    }
  }
}

}  // namespace life::app
