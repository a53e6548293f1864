// The main() of a lesson that is profiled or debugged. It plays one soup, and judges nothing.
//
// Usage: PROGRAM WIDTH HEIGHT GENERATIONS SEED dead|wrap BLOCK_SIZE DEVICE_MEMORY steps|all
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "life/board.hpp"
#include "worker/lesson_services.hpp"
#include "worker/platform.hpp"

// A profiler has this. The upload of the soup is no part of a generation.
extern "C" [[gnu::weak]] void cuda_profile_from_here();

namespace life::worker {
namespace {

// Whatever hosts the program does the checking.
class PlainPlatform final : public Platform {
 public:
  std::string start() override { return ""; }
  void before(const Request& /*request*/) override {}
  void after(const Request& /*request*/, Reply& /*reply*/) override {}
  void synchronize() override {}
};

// Half of the cells are alive. The course's own soup would start threads, which a sandbox limits.
Board soup_for(const Config& config, std::uint64_t seed) {
  Board board(config.width, config.height);
  std::mt19937_64 random(seed);
  std::generate_n(board.row(0), board.word_count(), std::ref(random));
  board.clear_padding();
  return board;
}

void play(const std::vector<std::string>& words) {
  const Config config{std::stoi(words.at(1)), std::stoi(words.at(2)),
                      words.at(5) == "wrap" ? Edges::wrap : Edges::dead};
  set_constraints({{0, std::stoi(words.at(6))}, std::stoull(words.at(7))}, config);
  Board board = soup_for(config, std::stoull(words.at(4)));
  const std::unique_ptr<Simulation> simulation = make_simulation(config);
  if (!simulation) throw std::runtime_error("make_simulation() returned a null pointer");
  simulation->load(board);
  if (cuda_profile_from_here != nullptr) cuda_profile_from_here();
  simulation->advance(std::stoi(words.at(3)));
  if (words.at(8) == "steps") return;
  if (auto* analysed = dynamic_cast<AnalysedSimulation*>(simulation.get())) {
    analysed->heat_map();
    analysed->census();
  }
  simulation->store(board);
}

}  // namespace

Platform& platform() {
  static PlainPlatform instance;
  return instance;
}

}  // namespace life::worker

int main(int count, char** words) {
  try {
    life::worker::play({words, words + count});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "The lesson throws an exception: %s\n", error.what());
    return 1;
  }
}
