#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "life/geometry.hpp"

namespace life::image {

struct Rgb {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;

  bool operator==(const Rgb&) const = default;
};

// A rectangle of pixels, row after row with no gap.
template <typename Pixel>
class Raster {
 public:
  Raster(int width, int height, Pixel background = {})
      : width_(width),
        height_(height),
        pixels_(static_cast<std::size_t>(width) * height, background) {}

  int width() const { return width_; }
  int height() const { return height_; }
  Size size() const { return {width_, height_}; }

  Pixel* row(int y) { return pixels_.data() + static_cast<std::size_t>(y) * width_; }
  const Pixel* row(int y) const { return pixels_.data() + static_cast<std::size_t>(y) * width_; }
  Pixel& at(int x, int y) { return row(y)[x]; }
  Pixel at(int x, int y) const { return row(y)[x]; }

  // Whatever part of the area lies off the image is left out.
  void fill(Rect area, Pixel colour) {
    const int left = std::clamp(area.x, 0, width_);
    const int right = std::clamp(area.x + area.width, left, width_);
    const int bottom = std::min(area.y + area.height, height_);
    for (int y = std::max(area.y, 0); y < bottom; ++y) {
      std::fill(row(y) + left, row(y) + right, colour);
    }
  }

  // Likewise.
  void paste(const Raster& other, Point top_left) {
    const int left = std::max(top_left.x, 0);
    const int right = std::min(top_left.x + other.width_, width_);
    const int bottom = std::min(top_left.y + other.height_, height_);
    for (int y = std::max(top_left.y, 0); y < bottom && left < right; ++y) {
      std::copy_n(other.row(y - top_left.y) + (left - top_left.x), right - left, row(y) + left);
    }
  }

  bool operator==(const Raster&) const = default;

 private:
  int width_;
  int height_;
  std::vector<Pixel> pixels_;
};

using Image = Raster<Rgb>;

}  // namespace life::image
