// The worker's side of the lesson interface: what it learnt while it served the lesson.
#pragma once

#include <stdexcept>
#include <vector>

#include "life/board.hpp"
#include "worker/protocol.hpp"

namespace life::worker {

// The lesson handed the course a null pointer in place of its cells.
struct NullCells : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Findings {
  RowFindings rows;
  Board unwritten;
  std::vector<ReportedTime> times;
  double occupancy = -1;
};

// For the simulation that is made next.
void set_constraints(const Constraints& asked, const Config& config);

// Calls heat_map(), and checks that so many bytes can be read where it points.
const std::uint8_t* checked_heat_map(AnalysedSimulation& simulation, std::size_t cells);

// Returns the findings since the last call.
Findings take_findings();

}  // namespace life::worker
