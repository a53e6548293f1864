#pragma once

#include <string>

#include "image/palette.hpp"

namespace life::image {

// Where an animation's frames go. Encoding is the slow part, so it is apart from writing: any
// number of threads may encode at once, while one writes the results in order.
class FrameSink {
 public:
  FrameSink() = default;
  FrameSink(const FrameSink&) = delete;
  FrameSink& operator=(const FrameSink&) = delete;
  virtual ~FrameSink() = default;

  virtual std::string encode(int frame, const Picture& picture) const = 0;
  virtual void write(int frame, const std::string& bytes) = 0;
  // Called after the last frame, and not at all if the run fails.
  virtual void finish() {}
};

}  // namespace life::image
