#include "app/bench/timeline.hpp"

#include <algorithm>
#include <cstdint>
#include <map>

namespace life::app {
namespace {

using cuda_emulator::OperationKind;

constexpr int generations_shown = 2;

std::string name_of(OperationKind kind) {
  switch (kind) {
    case OperationKind::upload: return "upload";
    case OperationKind::download: return "download";
    case OperationKind::kernel: return "kernel";
    default: return "local";
  }
}

class StreamNumbers {
 public:
  int of(std::uint32_t stream) {
    return numbers_.try_emplace(stream, static_cast<int>(numbers_.size()) + 1).first->second;
  }

 private:
  std::map<std::uint32_t, int> numbers_;
};

}  // namespace

std::optional<Timeline> measured_timeline(std::vector<worker::Span> spans, int generations) {
  if (spans.empty()) return std::nullopt;
  std::ranges::sort(spans, {}, &worker::Span::start_ns);
  // The first launch is held up by CUPTI's own start, so the end of the run is shown.
  const auto keep_last = [&](std::size_t count) {
    if (count < spans.size())
      spans.erase(spans.begin(), spans.end() - static_cast<std::ptrdiff_t>(count));
  };
  Timeline timeline{generations, spans.size(), {}};
  if (spans.size() % generations == 0) {
    timeline.generations = std::clamp(generations - 1, 1, generations_shown);
    timeline.operations = spans.size() / generations * timeline.generations;
    keep_last(timeline.operations);
  } else if (spans.size() > 1) {
    keep_last(spans.size() - 1);
  }
  keep_last(Timeline::most_spans);
  const auto seconds = [origin = spans.front().start_ns](std::uint64_t nanoseconds) {
    return static_cast<double>(nanoseconds - origin) / 1e9;
  };
  StreamNumbers streams;
  for (const worker::Span& span : spans) {
    timeline.spans.push_back({name_of(span.kind), streams.of(span.stream), seconds(span.start_ns),
                              seconds(span.end_ns)});
  }
  return timeline;
}

Timeline modelled_timeline(const std::vector<cuda_emulator::Operation>& operations,
                           int generations) {
  Timeline timeline{generations, operations.size(), {}};
  StreamNumbers streams;
  for (std::size_t i = 0; i < std::min(operations.size(), Timeline::most_spans); ++i) {
    const cuda_emulator::Operation& operation = operations[i];
    double start = 0;
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (operation.kind == operations[earlier].kind ||
          operation.may_wait_for(operations[earlier])) {
        start = std::max(start, timeline.spans[earlier].end);
      }
    }
    timeline.spans.push_back(
        {name_of(operation.kind), streams.of(operation.stream), start, start + 1});
  }
  return timeline;
}

}  // namespace life::app
