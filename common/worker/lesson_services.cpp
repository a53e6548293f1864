// Defines what life/lesson.hpp promises a lesson.
#include "worker/lesson_services.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

#include "life/lesson.hpp"
#include "worker/platform.hpp"

namespace life {
namespace {

using worker::platform;

worker::Findings& findings() {
  static auto& instance = *new worker::Findings;
  return instance;
}

Cell* checked_row(HostSimulation& simulation, int y, int width, bool is_write) {
  Cell* cells = simulation.row(y);
  if (cells == nullptr) {
    throw std::runtime_error("row(" + std::to_string(y) + ") returned a null pointer");
  }
  if (platform().diagnoses()) platform().check_row(cells, width, is_write);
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
    if (platform().diagnoses()) {
      allocations.insert(platform().allocation_of(cells));
      find_unwritten(cells, y, board);
    }
    find_bad_value(cells, y, board.width());
    board.pack_row(y, cells);
  }
  findings().rows.allocations = static_cast<int>(allocations.size());
}

void report_time(const char* label, double milliseconds) {
  constexpr std::size_t plenty_for_a_median = 10000;
  if (findings().times.size() < plenty_for_a_median && std::isfinite(milliseconds)) {
    findings().times.push_back({label, milliseconds});
  }
}

worker::Findings worker::take_findings() { return std::exchange(findings(), {}); }

}  // namespace life
