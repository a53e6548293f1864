// Lesson 01: Life on the CPU, one cell after another.
#include <utility>
#include <vector>

#include "life/lesson.hpp"

using life::Cell;

// board[y][x] is the cell in row y and column x.
using Grid = std::vector<std::vector<Cell>>;

int count_neighbours(const Grid& board, int width, int height, int x, int y);
Cell next_state(Cell alive, int neighbours);

class SerialLife : public life::HostSimulation {
 public:
  explicit SerialLife(const life::Config& config)
      : width_(config.width),
        height_(config.height),
        current_(height_, std::vector<Cell>(width_)),
        next_(height_, std::vector<Cell>(width_)) {}

  Cell* row(int y) override { return current_[y].data(); }

  void step() override {
    // TODO 1 (7 lines): work out every cell of next_ from current_, with the two functions below.
    // Then make the new generation the current one.
    // BEGIN SOLUTION
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        const int neighbours = count_neighbours(current_, width_, height_, x, y);
        next_[y][x] = next_state(current_[y][x], neighbours);
      }
    }
    std::swap(current_, next_);  // Exchanges two pointers; no cell is copied.
    // END SOLUTION
  }

 private:
  int width_;
  int height_;
  Grid current_;
  Grid next_;
};

int count_neighbours(const Grid& board, int width, int height, int x, int y) {
  int neighbours = 0;
  // TODO 2 (8 lines): count the live cells among the eight around (x, y).
  // Off the board, all is dead.
  // BEGIN SOLUTION
  for (int row = y - 1; row <= y + 1; ++row) {
    for (int column = x - 1; column <= x + 1; ++column) {
      const bool on_board = row >= 0 && row < height && column >= 0 && column < width;
      const bool is_centre = row == y && column == x;
      if (on_board && !is_centre) neighbours += board[row][column];
    }
  }
  // END SOLUTION
  return neighbours;
}

Cell next_state(Cell alive, int neighbours) {
  if (neighbours == 3) return 1;  // A dead cell is born, and a live one lives on.
  // TODO 3 (1 line): there is one more way to be alive in the next generation.
  // BEGIN SOLUTION
  if (alive && neighbours == 2) return 1;
  // END SOLUTION
  return 0;
}

std::unique_ptr<life::Simulation> make_simulation(const life::Config& config) {
  return std::make_unique<SerialLife>(config);
}
