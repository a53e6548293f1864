#include "life/cpu_engine.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

#include "life/board.hpp"
#include "life/row_access.hpp"
#include "life/thread_pool.hpp"
#include "life/tile_stepper.hpp"

namespace life {
namespace {

std::size_t count_pieces(int length, int piece) { return (length - 1) / piece + 1; }

Interval nth_piece(int length, int piece, std::size_t n) {
  const int begin = static_cast<int>(n) * piece;
  return {begin, begin + std::min(piece, length - begin)};
}

class CpuEngine final : public Simulation, public RowAccess {
 public:
  CpuEngine(const Config& config, Rule rule, const CpuPlan& plan)
      : plan_(plan),
        current_(config.width, config.height),
        next_(config.width, config.height),
        pool_(plan.threads) {
    steppers_.reserve(plan.threads);
    for (int thread = 0; thread < plan.threads; ++thread) {
      steppers_.emplace_back(plan, config.edges, rule);
    }
    // Getting pages from the system is set-up, and should not be timed as the first generations.
    pool_.run_in_pieces(next_.word_count(), [this](std::size_t begin, std::size_t end) {
      std::fill(next_.row(0) + begin, next_.row(0) + end, 0);
    });
  }

  void load(const Board& board) override {
    if (!has_my_size(board)) throw std::invalid_argument("the board is not the engine's size");
    copy(board, current_);
  }

  void store(Board& board) override {
    if (!has_my_size(board)) board = Board(current_.width(), current_.height());
    copy(current_, board);
  }

  void load_rows(int first, const Board& rows) override {
    current_.copy_rows(first, rows, 0, rows.height());
  }

  void store_rows(int first, Board& rows) override {
    rows.copy_rows(0, current_, first, rows.height());
  }

  void advance(int generations) override {
    for (; generations > 0; generations -= plan_.depth) pass(std::min(generations, plan_.depth));
  }

 private:
  bool has_my_size(const Board& board) const {
    return board.width() == current_.width() && board.height() == current_.height();
  }

  void copy(const Board& from, Board& to) {
    pool_.run_in_pieces(from.word_count(), [&](std::size_t begin, std::size_t end) {
      std::copy(from.row(0) + begin, from.row(0) + end, to.row(0) + begin);
    });
  }

  int threads_for(int generations) const {
    constexpr int cost_of_copying = 3;  // A tile's way in and out, in generations.
    const std::size_t work = current_.word_count() * (generations + cost_of_copying);
    return static_cast<int>(std::min<std::size_t>(work / plan_.words_per_thread, plan_.threads));
  }

  // Reads the board once and writes it once. Threads wait for each other only at the end.
  void pass(int generations) {
    const int words = static_cast<int>(current_.words_per_row());
    const int height = current_.height();
    const std::size_t columns = count_pieces(words, plan_.tile_words);
    const auto advance_tile = [&](std::size_t index, int thread) {
      const Tile tile{nth_piece(words, plan_.tile_words, index % columns),
                      nth_piece(height, plan_.tile_rows, index / columns)};
      steppers_[thread].advance(current_, next_, tile, generations);
    };
    pool_.run(columns * count_pieces(height, plan_.tile_rows), threads_for(generations),
              std::cref(advance_tile));
    std::swap(current_, next_);
  }

  CpuPlan plan_;
  Board current_;
  Board next_;
  std::vector<TileStepper> steppers_;  // One for each thread.
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Simulation> make_cpu_engine(const Config& config, Rule rule) {
  return make_cpu_engine(config, rule, plan_cpu_engine(config));
}

std::unique_ptr<Simulation> make_cpu_engine(const Config& config, Rule rule, const CpuPlan& plan) {
  const std::vector<InstructionSet> supported = supported_instruction_sets();
  if (std::find(supported.begin(), supported.end(), plan.instructions) == supported.end()) {
    throw std::invalid_argument("this processor has no " + to_string(plan.instructions));
  }
  if (std::min({plan.threads, plan.tile_words, plan.tile_rows, plan.depth, plan.words_per_thread}) <
          1 ||
      plan.depth > CpuPlan::max_depth) {
    throw std::invalid_argument("a number in the CPU engine's plan is out of range");
  }
  return std::make_unique<CpuEngine>(config, rule, plan);
}

}  // namespace life
