#pragma once

#include <cstdint>

#include "image/render.hpp"
#include "life/geometry.hpp"

namespace life::app {

// Which part of the board the window shows, and how large. Pixels count from the top-left corner of
// the area in which the board is drawn.
class Camera {
 public:
  // Shows the whole board, centred, as large as fits.
  Camera(Size board, Size area);

  // Zooms in, or out for negative steps. What lies under the pivot stays there.
  void zoom(int steps, Point pivot);
  // Drags the board. Some of it always stays in sight.
  void pan(Point pixels);

  // The cell may be off the board.
  Point cell_at(Point pixel) const;

  struct Shot {
    image::View view;  // The cells that can be seen,
    Point top_left;    // and where the first of them goes, which may be just outside the area.
  };
  Shot shot() const;

 private:
  int scale() const;
  int zoom_out() const;
  std::int64_t pixels_for(int cells) const;

  Size board_;
  Size area_;
  int level_;  // 0 is a pixel a cell. Above it cells grow, and below it each step halves the board.
  int lowest_level_ = 0;
  std::int64_t left_ = 0;  // Where the board's corner is. A large board is wider than an int.
  std::int64_t top_ = 0;
};

}  // namespace life::app
