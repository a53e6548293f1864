#include "app/bench/task.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "life/cpu_engine.hpp"
#include "life/reference.hpp"
#include "life/soup.hpp"
#include "life/variant.hpp"

namespace life::app {

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Task::Task(Size size, std::uint64_t seed)
    : config{size.width, size.height}, start(random_soup(size.width, size.height, 0.5, seed)) {}

double Task::verified(Simulation& simulation, int generations,
                      const std::function<double()>& advance) {
  simulation.load(start);
  const double seconds = advance();
  Board result = start;
  simulation.store(result);
  verify(result, generations);
  return seconds;
}

void Task::expect_version(const std::string& code) {
  if (std::exchange(version_, code) != code) expected_of_version_.clear();
}

void Task::verify(const Board& result, int generations) {
  if (result != expected(generations)) throw std::runtime_error("wrong board, so not timed");
}

void Task::verify(const Census& census) {
  if (!census_) census_ = census_of(start, expected_heat_map());
  if (census.population != census_->population ||
      !std::ranges::equal(census.histogram, census_->histogram)) {
    throw std::runtime_error("wrong census, so not timed");
  }
}

void Task::verify_heat_map(const std::uint8_t* counts) {
  const std::vector<std::uint8_t>& right = expected_heat_map();
  if (!std::equal(right.begin(), right.end(), counts)) {
    throw std::runtime_error("wrong heat map, so not timed");
  }
}

std::optional<double> Task::engine_seconds(int generations) const {
  const auto known = engine_seconds_.find(generations);
  return known == engine_seconds_.end() ? std::nullopt : std::optional(known->second);
}

const std::vector<std::uint8_t>& Task::expected_heat_map() {
  if (heat_map_.empty()) heat_map_ = reference_heat_map(start);
  return heat_map_;
}

// The plain reference is too slow for these boards, so it samples the fast engine's last step.
const Board& Task::expected(int generations) {
  if (!version_.empty()) {
    const auto [place, is_new] = expected_of_version_.try_emplace(generations);
    if (is_new) place->second = Variant::parse(version_).advance(start, generations, Edges::dead);
    return place->second;
  }
  if (const auto known = expected_.find(generations); known != expected_.end())
    return known->second;
  const auto engine = make_cpu_engine(config);
  Board before = start;
  Board after = start;
  engine->load(start);
  engine_seconds_[generations] = seconds_of([&] { engine->advance(generations - 1); });
  engine->store(before);
  engine->advance(1);
  engine->store(after);
  constexpr std::int64_t samples = 100'000;
  for (std::int64_t cell = 0; cell < start.cell_count(); cell += start.cell_count() / samples + 1) {
    const int x = static_cast<int>(cell % start.width());
    const int y = static_cast<int>(cell / start.width());
    if (after.get(x, y) != conway.next(before.get(x, y), count_neighbours(before, x, y))) {
      throw std::logic_error("the built-in engine disagrees with the reference");
    }
  }
  return expected_[generations] = std::move(after);
}

}  // namespace life::app
