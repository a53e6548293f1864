// What the user can do to the window, in terms that owe nothing to SDL.
#pragma once

#include <string>
#include <variant>

#include "life/geometry.hpp"

namespace life::app {

// Keys that type nothing.
enum class Key { enter, escape, backspace, tab, shift_tab, left, right, up, down };

// Keys that type arrive as text, so that the keyboard's layout does not matter.
struct Typed {
  std::string text;
};

enum class Tool { draw, erase, pan };

struct Pressed {
  Tool tool;
  Point pixel;
};
struct Moved {
  Point pixel;
};
struct Released {};
struct Scrolled {
  int steps;
  Point pixel;
};
struct Dropped {
  std::string path;
};
struct Resized {
  Size size;
};
struct Closed {};

using Input =
    std::variant<Key, Typed, Pressed, Moved, Released, Scrolled, Dropped, Resized, Closed>;

}  // namespace life::app
