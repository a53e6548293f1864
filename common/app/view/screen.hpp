// Draws everything that the window shows.
#pragma once

#include <string>

#include "app/view/camera.hpp"
#include "app/view/game.hpp"
#include "app/view/player.hpp"
#include "image/palette.hpp"

namespace life::app {

inline constexpr Size first_window_size{1120, 700};
inline constexpr Size smallest_window_size{800, 680};

// A line for the user: news, a problem, or a question and what has been typed in answer.
struct Notice {
  std::string text;
  image::Ink colour = image::ink::text;
};

struct Scene {
  const Game& game;
  const Player& player;
  const Camera& camera;
  bool heat_map;
  Notice notice;
};

// The part of the window, from its top-left corner, in which the board is drawn.
Size board_area(Size window);

image::Picture draw_screen(Size window, const Scene& scene);

}  // namespace life::app
