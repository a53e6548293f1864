#include "app/world.hpp"

#include <stdexcept>
#include <utility>

#include "app/option_values.hpp"
#include "life/soup.hpp"
#include "patterns/built_in.hpp"
#include "patterns/place.hpp"
#include "patterns/read.hpp"
#include "patterns/rule_text.hpp"

namespace life::app {
namespace {

namespace fs = std::filesystem;

constexpr Size default_soup_size{256, 256};

void refuse_contradictions(const WorldChoices& choices) {
  if (choices.pattern && choices.density) {
    throw std::runtime_error("--pattern and --random cannot be used together");
  }
  if (choices.pattern && choices.seed) throw std::runtime_error("--seed needs --random");
  if (!choices.pattern && choices.at) throw std::runtime_error("--at needs --pattern");
}

// A file wins over a built-in pattern of the same name, but a folder of frames does not.
patterns::Pattern find_pattern(const std::string& name, patterns::Overridden overridden) {
  std::error_code ignored;
  const fs::file_status status = fs::status(name, ignored);
  const bool is_missing = status.type() == fs::file_type::not_found;
  if (is_missing || fs::is_directory(status)) {
    if (auto built_in = patterns::built_in_pattern(name)) return std::move(*built_in);
  }
  if (is_missing) {
    throw std::runtime_error("there is no file or built-in pattern called " + name +
                             "; the built-in ones are " + patterns::built_in_names());
  }
  return patterns::read_pattern_file(name, overridden);
}

patterns::Format format_to_write(const fs::path& path) {
  if (const auto format = patterns::format_for(path)) return *format;
  throw std::runtime_error("cannot write " + path.string() +
                           ": the name must end in .rle or .cells");
}

}  // namespace

std::vector<Option> world_options(WorldChoices& choices) {
  return {
      {"--pattern", "FILE|NAME",
       "Start from a pattern file, or one of: " + patterns::built_in_names(),
       [&](const std::string& text) { choices.pattern = to_path(text).string(); }},
      {"--random", "DENSITY", "Start from a soup with this share of live cells, such as 0.3",
       [&](const std::string& text) { choices.density = to_density(text); }},
      {"--seed", "N", "Which soup (default: 1)",
       [&](const std::string& text) { choices.seed = to_seed(text); }},
      {"--size", "WxH", "The board's size (default: the file's own, or room around the pattern)",
       [&](const std::string& text) { choices.size = to_size(text); }},
      {"--at", "X,Y", "Where the pattern's top-left corner goes (default: centred)",
       [&](const std::string& text) { choices.at = to_point(text); }},
      {"--edges", "dead|wrap", "What lies beyond the edge (default: the file's own, or dead)",
       [&](const std::string& text) { choices.edges = to_edges(text); }},
      {"--rule", "RULE", "A birth/survival rule (default: the file's own, or B3/S23)",
       [&](const std::string& text) {
         choices.universe = {patterns::parse_rule(text), patterns::parse_grid(text)};
       }},
  };
}

WorldPlan::WorldPlan(const WorldChoices& choices, std::optional<Size> preferred_size)
    : choices_(choices) {
  refuse_contradictions(choices);
  patterns::Universe universe = choices.universe.value_or(patterns::Universe{});
  Size natural_size = default_soup_size;
  if (choices.pattern) {
    // Only a grid that the options replace whole may go unread.
    pattern_ =
        find_pattern(*choices.pattern, {.rule = choices.universe.has_value(),
                                        .grid = universe.grid || (choices.size && choices.edges)});
    if (!choices.universe) universe.rule = pattern_->universe.rule;
    if (!universe.grid) universe.grid = pattern_->universe.grid;
    const Rect spelt_out{0, 0, pattern_->cells.width(), pattern_->cells.height()};
    natural_size = preferred_size && spelt_out.fits_in(*preferred_size)
                       ? *preferred_size
                       : patterns::roomy_board_for(*pattern_);
  }
  const auto grid = universe.grid.value_or(patterns::BoundedGrid{natural_size, Edges::dead});
  size_ = choices.size.value_or(grid.size);
  rule_ = universe.rule;
  edges_ = choices.edges.value_or(grid.edges);
}

std::vector<std::string> WorldPlan::warnings() const {
  return pattern_ ? pattern_->warnings : std::vector<std::string>{};
}

World WorldPlan::build() && { return std::move(*this).build({0, size_.height}); }

World WorldPlan::build(Rows rows) && {
  // The pattern may be as large as the board, so it is let go of here.
  const std::optional<patterns::Pattern> pattern = std::exchange(pattern_, std::nullopt);
  return {pattern ? patterns::place(*pattern, size_, choices_.at, rows)
                  : random_soup(size_.width, rows.count, choices_.density.value_or(default_density),
                                choices_.seed.value_or(default_seed), rows.first),
          rule_, edges_};
}

std::string describe(const Config& board, Rule rule) {
  return to_string(Size{board.width, board.height}) + ", " + patterns::rule_text(rule) +
         (board.edges == Edges::wrap ? ", wrapped edges" : ", dead edges");
}

std::string closing_line(std::int64_t generation, std::int64_t population) {
  return "generation " + std::to_string(generation) + " population " + std::to_string(population);
}

WorldFile::WorldFile(const fs::path& path) : format_(format_to_write(path)), file_(path) {}

std::optional<std::string> WorldFile::warning_for(const Config& board, Rule rule) const {
  if (patterns::is_too_large(board.width, board.height)) {
    return "this board is too large to be read back: " + patterns::size_limit();
  }
  if (format_ == patterns::Format::cells && (rule != conway || board.edges != Edges::dead)) {
    return "a .cells file has no place for the rule or the edges; an .rle file has";
  }
  return std::nullopt;
}

void WorldFile::save(const World& world) {
  save([&](const patterns::RowSink& take) { take(world.board); }, world.config(), world.rule);
}

void WorldFile::save(const patterns::RowSource& rows, const Config& board, Rule rule) {
  patterns::write_pattern(rows, board, rule, format_,
                          [this](std::string_view text) { file_.write(text); });
  file_.commit();
}

}  // namespace life::app
