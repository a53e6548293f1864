#pragma once

#include <chrono>
#include <string>

#include "app/view/game.hpp"

namespace life::app {

// Decides when a game steps: on request, at a set rate, or with no delay at all.
class Player {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Player(Game& game) : game_(game) {}

  bool is_playing() const { return playing_; }
  // Whether there is nothing to do until the user does something.
  bool is_idle() const { return !playing_ && steps_owed_ == 0 && !game_.is_busy(); }
  std::string speed_text() const;

  void play() { playing_ = true; }
  void pause();
  // Also drops the single steps that were asked for and have not ended.
  void stop();
  void step_once();
  void change_speed(int steps);
  void toggle_delay() { delayed_ = !delayed_; }

  // Collects finished steps and starts those that are due. Returns whether the game moved. If the
  // engine fails, this stops and throws.
  bool update(Clock::time_point now);

 private:
  void start_due_steps(Clock::time_point now);

  Game& game_;
  bool playing_ = false;
  int steps_owed_ = 0;
  int speed_ = 3;  // An index into the table of rates.
  bool delayed_ = true;
  Clock::time_point next_step_due_;
};

}  // namespace life::app
