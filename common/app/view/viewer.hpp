#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "app/view/camera.hpp"
#include "app/view/game.hpp"
#include "app/view/input.hpp"
#include "app/view/player.hpp"
#include "app/view/screen.hpp"

namespace life::app {

// What the window does about each input. Whatever goes wrong becomes a notice, so that a bad file
// or a broken lesson never costs the user their drawing.
class Viewer {
 public:
  // `choices` are the command line's, which also hold for files that are loaded later.
  Viewer(Game& game, WorldChoices choices, Size window);

  void handle(const Input& input);
  void choose_engine(std::size_t index);
  // Moves the game on. Returns whether there is something new to draw.
  bool update(Player::Clock::time_point now);

  bool is_idle() const { return player_.is_idle(); }
  bool wants_to_quit() const { return quitting_; }
  std::string title() const;
  Notice notice() const;
  image::Picture draw() const;

 private:
  enum class Question { none, file_to_load, file_to_save, replace_file, quit_unsaved };

  // Returns whether the action went well. If not, its error is the news.
  bool attempt(const std::function<void()>& action);

  void on(Key key);
  void on(const Typed& typed);
  void on(const Pressed& pressed);
  void on(const Moved& moved);
  void on(const Released& released);
  void on(const Scrolled& scrolled);
  void on(const Dropped& dropped);
  void on(const Resized& resized);
  void on(const Closed& closed);

  void obey(char letter);
  bool is_asking_for_a_name() const;
  void ask(Question question);
  void accept_answer();
  void start_from(Board board);
  void load(const std::string& name);
  void save(const std::string& name);
  void undo();
  void switch_engine(int steps);
  void show_whole_board();
  void zoom_on_centre(int steps);
  void draw_line(Point from_pixel, Point to_pixel, bool alive);
  bool is_over_board(Point pixel) const;

  Game& game_;
  WorldChoices choices_;
  Size window_;
  Player player_{game_};
  Camera camera_{game_.world().size(), board_area(window_)};
  std::uint64_t seed_ = choices_.seed.value_or(default_seed);
  bool heat_map_ = false;
  std::optional<Player::Clock::time_point> silent_since_;  // While the engine owes an answer.
  bool engine_is_stuck_ = false;
  std::optional<Pressed> drag_;  // With the pixel that the pointer was last at.
  bool has_unsaved_drawing_ = false;
  bool quitting_ = false;
  Notice news_{"Draw with the mouse, then press Enter."};
  Question question_ = Question::none;
  std::string answer_;
};

}  // namespace life::app
