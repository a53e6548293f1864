// Places and sizes, in cells or in pixels. x grows to the right and y downwards.
#pragma once

#include <cstdint>
#include <string>

namespace life {

struct Point {
  int x = 0;
  int y = 0;

  bool operator==(const Point&) const = default;
};

struct Size {
  int width = 0;
  int height = 0;

  std::int64_t area() const { return std::int64_t{width} * height; }
  bool operator==(const Size&) const = default;
};

// Whole rows, one below the other.
struct Rows {
  int first = 0;
  int count = 0;

  int end() const { return first + count; }
  bool operator==(const Rows&) const = default;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  Size size() const { return {width, height}; }
  bool fits_in(Size space) const {
    return x >= 0 && y >= 0 && width <= space.width - x && height <= space.height - y;
  }
  bool operator==(const Rect&) const = default;
};

inline std::string to_string(Size size) {
  return std::to_string(size.width) + "x" + std::to_string(size.height);
}

}  // namespace life
