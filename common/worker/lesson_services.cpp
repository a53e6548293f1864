// Defines what life/lesson.hpp and life/part_two.hpp promise a lesson.
#include "worker/lesson_services.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>

#include "life/lesson.hpp"
#include "life/part_two.hpp"
#include "worker/platform.hpp"

namespace life {
namespace {

using worker::platform;

worker::Findings& findings() {
  static auto& instance = *new worker::Findings;
  return instance;
}

worker::Constraints constraints;

void check_access(const void* address, std::size_t bytes, bool is_write, const char* purpose) {
  if (platform().diagnoses()) platform().check_access(address, bytes, is_write, purpose);
}

void require_cells(const Cell* cells, const std::string& function) {
  if (cells == nullptr) throw worker::NullCells(function + " was given a null pointer");
}

Cell* checked_row(HostSimulation& simulation, int y, int width, bool is_write) {
  Cell* cells = simulation.row(y);
  if (cells == nullptr) {
    throw worker::NullCells("row(" + std::to_string(y) + ") returned a null pointer");
  }
  check_access(cells, width, is_write,
               is_write ? "fills the board through row()" : "reads the board through row()");
  return cells;
}

void find_unwritten(const Cell* cells, int y, const Board& board) {
  for (int x = 0; x < board.width(); ++x) {
    if (!platform().is_unwritten(cells + x)) continue;
    if (!std::exchange(findings().rows.has_unwritten, true)) {
      findings().unwritten = Board(board.width(), board.height());
    }
    findings().unwritten.set(x, y, true);
  }
}

void find_bad_value(const Cell* cells, int y, int width) {
  worker::RowFindings& rows = findings().rows;
  Cell all = 0;
  for (int x = 0; x < width; ++x) all |= cells[x];
  if (all <= 1 || rows.bad_value != 0) return;
  const Cell* bad = std::find_if(cells, cells + width, [](Cell cell) { return cell > 1; });
  rows.bad_value = *bad;
  rows.bad_x = static_cast<int>(bad - cells);
  rows.bad_y = y;
}

void take_row(const Cell* cells, int y, Board& board) {
  if (platform().diagnoses()) find_unwritten(cells, y, board);
  find_bad_value(cells, y, board.width());
  board.pack_row(y, cells);
}

}  // namespace

void HostSimulation::load(const Board& board) {
  for (int y = 0; y < board.height(); ++y) {
    board.unpack_row(y, checked_row(*this, y, board.width(), true));
  }
}

void HostSimulation::advance(int generations) {
  for (int generation = 0; generation < generations; ++generation) step();
}

void HostSimulation::store(Board& board) {
  std::set<std::uint64_t> allocations;
  for (int y = 0; y < board.height(); ++y) {
    const Cell* cells = checked_row(*this, y, board.width(), false);
    if (platform().diagnoses()) allocations.insert(platform().allocation_of(cells));
    take_row(cells, y, board);
  }
  findings().rows.through_row = true;
  findings().rows.allocations = static_cast<int>(allocations.size());
}

void report_time(const char* label, double milliseconds) {
  constexpr std::size_t plenty_for_a_median = 10000;
  if (findings().times.size() < plenty_for_a_median && std::isfinite(milliseconds)) {
    findings().times.push_back({label, milliseconds});
  }
}

void unpack_cells(const Board& board, Cell* cells, std::size_t stride) {
  require_cells(cells, "unpack_cells()");
  for (int y = 0; y < board.height(); ++y) {
    check_access(cells + y * stride, board.width(), true, "fills your cells in unpack_cells()");
    board.unpack_row(y, cells + y * stride);
  }
}

void pack_cells(const Cell* cells, std::size_t stride, Board& board) {
  require_cells(cells, "pack_cells()");
  for (int y = 0; y < board.height(); ++y) {
    check_access(cells + y * stride, board.width(), false, "reads your cells in pack_cells()");
    take_row(cells + y * stride, y, board);
  }
}

LaunchShape requested_launch() { return constraints.launch; }

void report_occupancy(double share) {
  if (std::isfinite(share)) findings().occupancy = share;
}

std::size_t device_memory_budget() { return constraints.device_memory; }

void worker::set_constraints(const Constraints& asked, const Config& config) {
  constraints = asked;
  if (asked.device_memory == 0) constraints.device_memory = usual_device_memory(config);
}

const std::uint8_t* worker::checked_heat_map(AnalysedSimulation& simulation, std::size_t cells) {
  const std::uint8_t* counts = simulation.heat_map();
  if (counts == nullptr) throw worker::NullCells("heat_map() returned a null pointer");
  check_access(counts, cells, false, "reads what heat_map() returned");
  for (std::size_t i = 0; platform().diagnoses() && i < cells; ++i) {
    findings().rows.has_unwritten |= platform().is_unwritten(counts + i);
  }
  return counts;
}

worker::Findings worker::take_findings() { return std::exchange(findings(), {}); }

}  // namespace life
