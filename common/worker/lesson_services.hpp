// The worker's side of life/lesson.hpp: what it learnt while it served the lesson.
#pragma once

#include <vector>

#include "life/board.hpp"
#include "worker/protocol.hpp"

namespace life::worker {

struct Findings {
  RowFindings rows;
  Board unwritten;
  std::vector<ReportedTime> times;
};

// Returns the findings since the last call.
Findings take_findings();

}  // namespace life::worker
