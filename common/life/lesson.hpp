// What every lesson implements. This is the only part of the course that a lesson has to include.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace life {

class Board;

// One cell: 0 is dead and 1 is alive. No other value is a cell.
using Cell = std::uint8_t;

// What lies beyond the edge of the board: dead cells, or the opposite edge.
enum class Edges { dead, wrap };

struct Config {
  int width = 0;
  int height = 0;
  Edges edges = Edges::dead;  // Always dead for a HostSimulation.
};

// A board that can be stepped. Constructing one is set-up, which is timed apart from stepping.
class Simulation {
 public:
  Simulation() = default;
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  virtual ~Simulation() = default;

  // Replaces every cell. The board has the size that the Config gave.
  virtual void load(const Board& board) = 0;
  // Returns when the work is finished.
  virtual void advance(int generations) = 0;
  // Writes every cell into a board of the same size.
  virtual void store(Board& board) = 0;
};

// A simulation whose board lives in host memory, where the course draws it and edits it between
// generations. You own the storage and write the two functions below; the rest is provided.
class HostSimulation : public Simulation {
 public:
  // The `width` cells of row y of the current generation, side by side. The course asks again
  // after every step, so the answer may change. It fills every row before the first step.
  virtual Cell* row(int y) = 0;
  // Computes one generation. When it returns, row() shows the new one.
  virtual void step() = 0;

  void load(const Board& board) final;
  void advance(int generations) final;
  void store(Board& board) final;
};

// Hands the course a time that you measured. On a GPU, `./course run` and `./course bench` print
// the median for each label.
void report_time(const char* label, double milliseconds);

}  // namespace life

// Each lesson defines this function; the course calls it once for every board that it tries.
std::unique_ptr<life::Simulation> make_simulation(const life::Config& config);
