#include "app/engine.hpp"

#include "life/board.hpp"
#include "life/cpu_engine.hpp"

namespace life::app {

std::string Engine::description() const { return label + " on the " + runs_on; }

double Engine::bytes_needed(Size board) const {
  return static_cast<double>(Board::bytes_for(board.width, board.height)) * (1 + bits_per_cell);
}

Engine cpu_engine() {
  return {
      .label = "built-in engine", .runs_on = "cpu", .bits_per_cell = 2, .start = make_cpu_engine};
}

}  // namespace life::app
