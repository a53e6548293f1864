#include "app/view.hpp"

#include <cstdio>
#include <memory>
#include <utility>

#include "app/memory.hpp"
#include "app/terminal.hpp"
#include "app/view/window.hpp"

namespace life::app {
namespace {

// With nothing to start from, the user gets an empty board with cells large enough to draw on.
WorldChoices or_empty_board(WorldChoices choices) {
  if (choices.pattern || choices.density || choices.seed) return choices;
  choices.density = 0;
  if (!choices.size && !(choices.universe && choices.universe->grid)) choices.size = {64, 48};
  return choices;
}

int view(const WorldChoices& choices) {
  std::vector<Engine> engines = {cpu_engine()};
  WorldPlan plan(or_empty_board(choices));
  require_memory(Game::bytes_needed(engines.front(), plan.size()), plan.size());
  for (const std::string& warning : plan.warnings()) print_warning(warning);
  Game game(std::move(plan).build(), std::move(engines));
  Viewer viewer(game, choices, first_window_size);
  run_window(viewer);
  std::puts(closing_line(game.generation(), game.world().board).c_str());
  return 0;
}

}  // namespace

Command view_command() {
  const auto choices = std::make_shared<WorldChoices>();
  return {
      .name = "view",
      .summary = "Draw a world in a window and watch it; the window shows its keys",
      .example = "--pattern gosper-gun --size 96x64",
      .options = world_options(*choices),
      .run = [choices] { return view(*choices); },
  };
}

}  // namespace life::app
