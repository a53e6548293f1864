#include "app/view/camera.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace life::app {
namespace {

constexpr std::array scales = {1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48};
constexpr int highest_level = scales.size() - 1;

// What can be seen along one axis.
struct Span {
  int first_cell;
  int cells;
  int first_pixel;
};

Span visible_span(std::int64_t corner, int board, int area, int scale, int zoom_out) {
  const std::int64_t first_block = std::max<std::int64_t>(-corner, 0) / scale;
  const std::int64_t end_block = (area - corner + scale - 1) / scale;
  const std::int64_t end_cell = std::min<std::int64_t>(end_block * zoom_out, board);
  return {static_cast<int>(first_block * zoom_out),
          static_cast<int>(end_cell - first_block * zoom_out),
          static_cast<int>(corner + first_block * scale)};
}

}  // namespace

Camera::Camera(Size board, Size area) : board_(board), area_(area), level_(highest_level) {
  while (pixels_for(board.width) > area.width || pixels_for(board.height) > area.height) --level_;
  lowest_level_ = std::min(level_, 0);
  left_ = (area.width - pixels_for(board.width)) / 2;
  top_ = (area.height - pixels_for(board.height)) / 2;
}

void Camera::zoom(int steps, Point pivot) {
  const auto magnification = [this] { return static_cast<double>(scale()) / zoom_out(); };
  const double before = magnification();
  level_ = std::clamp(level_ + steps, lowest_level_, highest_level);
  const double growth = magnification() / before;
  left_ = pivot.x - std::llround(static_cast<double>(pivot.x - left_) * growth);
  top_ = pivot.y - std::llround(static_cast<double>(pivot.y - top_) * growth);
  pan({0, 0});
}

void Camera::pan(Point pixels) {
  const auto kept_in_sight = [](std::int64_t corner, std::int64_t board, int area) {
    const std::int64_t least_visible = std::min<std::int64_t>({board, area, 64});
    return std::clamp(corner, least_visible - board, area - least_visible);
  };
  left_ = kept_in_sight(left_ + pixels.x, pixels_for(board_.width), area_.width);
  top_ = kept_in_sight(top_ + pixels.y, pixels_for(board_.height), area_.height);
}

Point Camera::cell_at(Point pixel) const {
  const auto cell = [this](std::int64_t from_corner) {
    const double block = std::floor(static_cast<double>(from_corner) / scale());
    constexpr double far = Board::max_side;
    return static_cast<int>(std::clamp(block * zoom_out(), -far, far));
  };
  return {cell(pixel.x - left_), cell(pixel.y - top_)};
}

Camera::Shot Camera::shot() const {
  const Span across = visible_span(left_, board_.width, area_.width, scale(), zoom_out());
  const Span down = visible_span(top_, board_.height, area_.height, scale(), zoom_out());
  return {{{across.first_cell, down.first_cell, across.cells, down.cells}, scale(), zoom_out()},
          {across.first_pixel, down.first_pixel}};
}

int Camera::scale() const { return scales[std::max(level_, 0)]; }

int Camera::zoom_out() const { return 1 << std::max(-level_, 0); }

std::int64_t Camera::pixels_for(int cells) const {
  return (std::int64_t{cells} + zoom_out() - 1) / zoom_out() * scale();
}

}  // namespace life::app
