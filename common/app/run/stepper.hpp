#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "app/run/strip.hpp"
#include "app/terminal.hpp"

namespace life::app {

// Advances a strip, times it and shows how far it is.
class Stepper {
 public:
  Stepper(Strip& strip, std::int64_t generations, StatusLine& status)
      : strip_(strip), generations_(generations), status_(status) {}

  std::chrono::nanoseconds time_spent() const { return time_spent_; }

  void advance_to(std::int64_t target) {
    using namespace std::chrono_literals;
    while (generation_ < target) {
      const int stride = static_cast<int>(std::min<std::int64_t>(stride_, target - generation_));
      const auto started = std::chrono::steady_clock::now();
      strip_.advance(stride);
      const auto took = std::chrono::steady_clock::now() - started;
      time_spent_ += took;
      generation_ += stride;
      status_.set_generation(generation_, generations_);
      // An engine is fastest in long strides, and the bar moves only between them.
      if (stride == stride_ && took < 100ms) {
        const std::int64_t longer = std::int64_t{stride_} * (took < 10ms ? 16 : 2);
        stride_ = static_cast<int>(std::min(longer, longest_stride));
      }
    }
  }

 private:
  static constexpr std::int64_t longest_stride = 1 << 30;

  Strip& strip_;
  std::int64_t generations_;
  StatusLine& status_;
  int stride_ = 1;
  std::int64_t generation_ = 0;
  std::chrono::nanoseconds time_spent_{};
};

}  // namespace life::app
