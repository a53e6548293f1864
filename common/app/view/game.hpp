#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <future>
#include <optional>
#include <vector>

#include "app/engine.hpp"
#include "app/view/engine_thread.hpp"
#include "app/world.hpp"

namespace life::app {

// A world that can be edited and stepped by any of several engines. Steps run on another thread.
class Game {
 public:
  using Seconds = std::chrono::duration<double>;

  Game(World world, std::vector<Engine> engines);

  static double bytes_needed(const Engine& engine, Size board);

  const World& world() const { return now_.world; }
  std::int64_t generation() const { return now_.generation; }
  std::int64_t population() const { return population_; }
  const Engine& engine() const { return engines_[engine_index_]; }
  std::size_t engine_index() const { return engine_index_; }
  std::size_t engine_count() const { return engines_.size(); }
  // Of the latest steps with this engine, if there were any.
  std::optional<Seconds> time_for_a_step() const { return time_for_a_step_; }

  // Edits. Each discards a step that is under way, since that began from the old cells.
  void set_cell(Point cell, bool alive);  // One that is off the board is ignored.
  void replace(World world);              // Starts again from generation 0.
  void reset();                           // Goes back to generation 0.
  // Marks the state that undo() returns to. replace() and reset() do so themselves.
  void remember();
  bool undo();

  // These three throw std::runtime_error if the engine cannot run this world, or fails. The board
  // is then as it was, and the next step starts the engine afresh.
  void choose_engine(std::size_t index);  // Busy until the engine has started.
  void start_steps(int generations);      // Only when not busy.
  // Waits this long for the steps to end, and returns whether they did.
  bool finish_steps(std::chrono::milliseconds patience);

  bool is_busy() const { return steps_done_.valid(); }
  // Their result will be ignored when they end.
  void discard_steps() { simulation_is_stale_ = true; }

 private:
  struct State {
    World world;
    std::int64_t generation = 0;
    Board first_board = {};  // Generation 0, once the world has left it.
  };
  struct Steps {
    Board board;
    int generations = 0;
    Seconds time{};
  };

  void change_to(State state);
  void start_job(EngineThread::Job job);
  void drop_simulation();

  State now_;
  std::int64_t population_;
  std::deque<State> history_;
  std::vector<Engine> engines_;
  std::size_t engine_index_ = 0;
  bool simulation_is_stale_ = true;
  std::optional<Seconds> time_for_a_step_;
  Steps steps_;  // The thread's alone, until they are done.
  std::future<void> steps_done_;
  std::optional<EngineThread> thread_;  // Last, so that it ends before what it uses.
};

}  // namespace life::app
