#include "app/view/game.hpp"

#include <algorithm>
#include <utility>

#include "app/memory.hpp"

namespace life::app {

Game::Game(World world, std::vector<Engine> engines)
    : now_{std::move(world)},
      population_(now_.world.board.population()),
      engines_(std::move(engines)) {}

void Game::set_cell(Point cell, bool alive) {
  Board& board = now_.world.board;
  if (!board.contains(cell.x, cell.y) || board.get(cell.x, cell.y) == alive) return;
  board.set(cell.x, cell.y, alive);
  population_ += alive ? 1 : -1;
  simulation_is_stale_ = true;
}

void Game::replace(World world) {
  remember();
  change_to({std::move(world)});
}

void Game::reset() {
  if (now_.generation > 0) replace({now_.first_board, now_.world.rule, now_.world.edges});
}

void Game::remember() {
  constexpr std::uint64_t memory_budget = 1U << 28;
  constexpr std::uint64_t most_states = 100;
  const Size size = now_.world.size();
  const std::uint64_t state_bytes = 2 * Board::bytes_for(size.width, size.height);
  while (history_.size() >=
         std::clamp<std::uint64_t>(memory_budget / state_bytes, 1, most_states)) {
    history_.pop_front();
  }
  history_.push_back(now_);
}

bool Game::undo() {
  if (history_.empty()) return false;
  change_to(std::move(history_.back()));
  history_.pop_back();
  return true;
}

void Game::choose_engine(std::size_t index) {
  drop_simulation();
  engine_index_ = index;
  start_job([](Simulation& /*started*/) {});
}

void Game::start_steps(int generations) {
  steps_ = {now_.world.board, generations};
  start_job([this, must_load = simulation_is_stale_](Simulation& simulation) {
    if (must_load) simulation.load(steps_.board);
    const auto started = std::chrono::steady_clock::now();
    simulation.advance(steps_.generations);
    steps_.time = std::chrono::steady_clock::now() - started;
    simulation.store(steps_.board);
  });
  simulation_is_stale_ = false;
}

bool Game::finish_steps(std::chrono::milliseconds patience) {
  if (!is_busy() || steps_done_.wait_for(patience) != std::future_status::ready) return false;
  try {
    steps_done_.get();
  } catch (...) {
    drop_simulation();
    throw;
  }
  if (simulation_is_stale_) return true;
  if (now_.generation == 0) now_.first_board = std::move(now_.world.board);
  now_.world.board = std::move(steps_.board);
  now_.generation += steps_.generations;
  population_ = now_.world.board.population();
  time_for_a_step_ = steps_.time / steps_.generations;
  return true;
}

void Game::change_to(State state) {
  const World& world = state.world;
  if (world.size() != now_.world.size() || world.rule != now_.world.rule ||
      world.edges != now_.world.edges) {
    drop_simulation();
  }
  now_ = std::move(state);
  population_ = now_.world.board.population();
  simulation_is_stale_ = true;
}

void Game::start_job(EngineThread::Job job) {
  if (!thread_) {
    require_memory(bytes_needed(engine(), now_.world.size()), now_.world.size());
    thread_.emplace(engine(), now_.world.config(), now_.world.rule);
  }
  steps_done_ = thread_->run(std::move(job));
}

void Game::drop_simulation() {
  thread_.reset();
  steps_done_ = {};
  time_for_a_step_.reset();
  simulation_is_stale_ = true;
}

double Game::bytes_needed(const Engine& engine, Size board) {
  // The step under way, generation 0, and one state to undo to, with its own generation 0.
  constexpr int further_boards = 4;
  return engine.bytes_needed(board) +
         further_boards * static_cast<double>(Board::bytes_for(board.width, board.height));
}

}  // namespace life::app
