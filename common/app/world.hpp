// The board to start from and the laws that it lives under, as `run` and `view` are told them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "files/atomic_file.hpp"
#include "life/board.hpp"
#include "patterns/pattern.hpp"
#include "patterns/write.hpp"

namespace life::app {

struct World {
  Board board;
  Rule rule = conway;
  Edges edges = Edges::dead;

  Size size() const { return {board.width(), board.height()}; }
  Config config() const {
    return {.width = board.width(), .height = board.height(), .edges = edges};
  }
};

inline constexpr double default_density = 0.3;
inline constexpr std::uint64_t default_seed = 1;

// What the user chose. Whatever is not set comes from the pattern file, or has a default.
struct WorldChoices {
  std::optional<std::string> pattern = {};
  std::optional<double> density = {};
  std::optional<std::uint64_t> seed = {};
  std::optional<Size> size = {};
  std::optional<Point> at = {};
  std::optional<Edges> edges = {};
  std::optional<patterns::Universe> universe = {};
};

// The options that fill in `choices`, which must outlive them.
std::vector<Option> world_options(WorldChoices& choices);

// A world that is settled but for its board, so that its size can be refused before it is made.
class WorldPlan {
 public:
  // Reads the pattern, if there is one. Without one, the board will be a soup. A pattern with no
  // size of its own gets the preferred one, if it fits on that.
  explicit WorldPlan(const WorldChoices& choices, std::optional<Size> preferred_size = {});

  Size size() const { return size_; }
  Rule rule() const { return rule_; }
  Edges edges() const { return edges_; }
  std::vector<std::string> warnings() const;

  Config config() const { return {size_.width, size_.height, edges_}; }

  World build() &&;
  // Only these rows of the board. Any that lie beyond it hold nothing of value.
  World build(Rows rows) &&;

 private:
  WorldChoices choices_;
  std::optional<patterns::Pattern> pattern_;
  Size size_;
  Rule rule_;
  Edges edges_;
};

// "256x256, B3/S23, dead edges"
std::string describe(const Config& board, Rule rule);

// "generation 100 population 63", which ends a command's output for scripts to read.
std::string closing_line(std::int64_t generation, std::int64_t population);

// A pattern file to be. Opening it first finds a bad name before a long run, not after.
class WorldFile {
 public:
  explicit WorldFile(const std::filesystem::path& path);

  // What the user should know, if reading the file back will not give this world.
  std::optional<std::string> warning_for(const Config& board, Rule rule) const;
  void save(const World& world);
  void save(const patterns::RowSource& rows, const Config& board, Rule rule);

 private:
  patterns::Format format_;
  files::AtomicFile file_;
};

}  // namespace life::app
