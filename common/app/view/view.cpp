#include "app/view/view.hpp"

#include <cstdio>
#include <memory>
#include <utility>

#include "app/memory.hpp"
#include "app/terminal.hpp"
#include "app/view/window.hpp"

namespace life::app {
namespace {

struct ViewChoices {
  WorldChoices world;
  EngineChoices engine;
};

// With nothing to start from, the user gets an empty board with cells large enough to draw on.
WorldChoices or_empty_board(WorldChoices choices) {
  if (choices.pattern || choices.density || choices.seed) return choices;
  choices.density = 0;
  if (!choices.size && !(choices.universe && choices.universe->grid)) choices.size = {64, 48};
  return choices;
}

int view(const ViewChoices& choices) {
  const Engines engines = find_engines(choices.engine);
  WorldPlan plan(or_empty_board(choices.world));
  require_memory(Game::bytes_needed(cpu_engine(), plan.size()), plan.size());
  for (const std::string& warning : plan.warnings()) print_warning(warning);
  Game game(std::move(plan).build(), engines.all);
  Viewer viewer(game, choices.world, first_window_size);
  run_window(viewer, engines.chosen);
  std::puts(closing_line(game.generation(), game.world().board.population()).c_str());
  return 0;
}

}  // namespace

Command view_command() {
  const auto choices = std::make_shared<ViewChoices>();
  Command command{
      .name = "view",
      .summary = "Draw a world in a window and watch it; the window shows its keys",
      .example = "--pattern gosper-gun --size 96x64",
      .options = world_options(choices->world),
      .run = [choices] { return view(*choices); },
  };
  command.add(engine_options(choices->engine));
  return command;
}

}  // namespace life::app
