// A lesson's copies and kernels in order, stream by stream, for the HTML report to draw.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "emulator/trace.hpp"
#include "worker/protocol.hpp"

namespace life::app {

struct Timeline {
  static constexpr std::size_t most_spans = 400;  // More could not be told apart on a page.

  struct Span {
    std::string kind;  // "upload", "download", "kernel", or "local" for other copies and fills.
    int stream = 0;    // From 1, in the order of first use.
    double start = 0;
    double end = 0;
  };

  int generations = 0;
  std::size_t operations = 0;  // In those generations. The spans may be only some of them.
  std::vector<Span> spans;
};

// In seconds: the last two generations, or all but the first launch where a launch does not belong
// to just one. Nothing if CUPTI saw nothing.
std::optional<Timeline> measured_timeline(std::vector<worker::Span> spans, int generations);

// In steps. Each operation takes one, and starts once all that it may wait for has ended and no
// other of its kind is running. So this shows order and possible overlap, and no time.
Timeline modelled_timeline(const std::vector<cuda_emulator::Operation>& operations,
                           int generations);

}  // namespace life::app
