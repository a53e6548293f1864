#include "app/view/screen.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "app/terminal.hpp"
#include "image/render.hpp"
#include "image/text.hpp"

namespace life::app {
namespace {

using image::Picture;
namespace ink = image::ink;

constexpr int text_scale = 2;
constexpr int line_height = 22;
constexpr int margin = 12;
constexpr int side_panel_width = 330;
constexpr int notice_lines = 3;
constexpr int bottom_panel_height = (1 + notice_lines) * line_height + margin;
constexpr int smallest_scale_with_detail = 6;

struct KeyHelp {
  std::string_view keys;
  std::string_view action;
};

constexpr std::array key_help = {
    KeyHelp{"Left button", "draw"}, KeyHelp{"Right button", "erase"},
    KeyHelp{"Enter", "start"},      KeyHelp{"Space", "pause, go on"},
    KeyHelp{"N", "one step"},       KeyHelp{"R", "reset"},
    KeyHelp{"C", "clear"},          KeyHelp{"F", "random fill"},
    KeyHelp{"U", "undo"},           KeyHelp{"+  -", "faster, slower"},
    KeyHelp{"D", "delay on, off"},  KeyHelp{"Wheel, I, O", "zoom in, out"},
    KeyHelp{"Arrows", "pan"},       KeyHelp{"Shift + drag", "pan"},
    KeyHelp{"Z", "whole board"},    KeyHelp{"H", "heat map"},
    KeyHelp{"Tab", "next engine"},  KeyHelp{"L  S", "load, save"},
    KeyHelp{"Q", "quit"},
};

void draw_grid(Picture& cells, int scale) {
  for (int x = scale - 1; x < cells.width(); x += scale)
    cells.fill({x, 0, 1, cells.height()}, ink::grid);
  for (int y = scale - 1; y < cells.height(); y += scale)
    cells.fill({0, y, cells.width(), 1}, ink::grid);
}

// A heat map hides which cells are alive, and whoever draws on it has to know.
void mark_live_cells(Picture& cells, const Board& board, const image::View& view) {
  const int inset = view.scale / 3;
  const int side = view.scale - 1 - 2 * inset;
  for (int y = 0; y < view.cells.height; ++y) {
    for (int x = 0; x < view.cells.width; ++x) {
      if (!board.get(view.cells.x + x, view.cells.y + y)) continue;
      const Rect dot{x * view.scale + inset, y * view.scale + inset, side, side};
      const bool on_light_colour = cells.at(dot.x, dot.y) >= ink::heat + 6;
      cells.fill(dot, on_light_colour ? ink::dead : ink::text);
    }
  }
}

void draw_board(Picture& screen, const Scene& scene) {
  const World& world = scene.game.world();
  auto [view, top_left] = scene.camera.shot();
  view.heat_map = scene.heat_map;
  view.edges = world.edges;
  Picture cells = image::render_cells(world.board, view);
  if (view.scale >= smallest_scale_with_detail) {
    draw_grid(cells, view.scale);
    if (view.heat_map) mark_live_cells(cells, world.board, view);
  }
  screen.paste(cells, top_left);
}

void draw_side_panel(Picture& screen, const Scene& scene) {
  const int left = screen.width() - side_panel_width;
  screen.fill({left, 0, side_panel_width, screen.height()}, ink::panel);
  int y = margin;
  const auto draw_row = [&](std::string_view name, image::Ink colour, std::string_view value) {
    constexpr int name_width = 146;
    image::draw_text(screen, {left + margin, y}, name, colour, text_scale);
    image::draw_text(screen, {left + margin + name_width, y}, value, ink::text, text_scale);
    y += line_height;
  };

  const Game& game = scene.game;
  const auto time = game.time_for_a_step();
  draw_row(scene.player.is_playing() ? "Running" : "Paused", ink::warning, "");
  draw_row("Speed", ink::faint_text, scene.player.speed_text());
  draw_row("Generation", ink::faint_text, std::to_string(game.generation()));
  draw_row("Population", ink::faint_text, std::to_string(game.population()));
  draw_row("Step time", ink::faint_text, time ? duration_text(*time) : "-");
  draw_row(game.engine().is_emulated() ? "(emulated: not a GPU's time)" : "", ink::faint_text, "");
  for (const auto& [keys, action] : key_help) draw_row(keys, ink::accent, action);
}

// Removes and returns as many words as fit, or as much of one word.
std::string_view take_line(std::string_view& text, int width) {
  std::size_t length = 0;
  while (length < text.size() &&
         image::text_width(text.substr(0, length + 1), text_scale) <= width) {
    ++length;
  }
  if (const std::size_t space = text.rfind(' ', length);
      length < text.size() && space != std::string_view::npos) {
    length = space + 1;
  }
  const std::string_view line = text.substr(0, length);
  text.remove_prefix(length);
  return line;
}

void draw_bottom_panel(Picture& screen, const Scene& scene) {
  const int top = screen.height() - bottom_panel_height;
  screen.fill({0, top, screen.width(), bottom_panel_height}, ink::panel);
  Point place{margin, top + margin - 2};
  const std::string engine = scene.game.engine().description();
  image::draw_text(screen, place, engine, ink::accent, text_scale);
  image::draw_text(screen, {place.x + image::text_width(engine, text_scale) + 2 * margin, place.y},
                   describe(scene.game.world().config(), scene.game.world().rule), ink::faint_text,
                   text_scale);

  std::string_view rest = scene.notice.text;
  for (int line = 0; line < notice_lines; ++line) {
    place.y += line_height;
    image::draw_text(screen, place, take_line(rest, screen.width() - 2 * margin),
                     scene.notice.colour, text_scale);
  }
}

}  // namespace

Size board_area(Size window) {
  // A tiling window manager may ignore the smallest size.
  constexpr int least = 16;
  return {std::max(window.width - side_panel_width, least),
          std::max(window.height - bottom_panel_height, least)};
}

Picture draw_screen(Size window, const Scene& scene) {
  Picture screen(window.width, window.height, ink::beyond_board);
  draw_board(screen, scene);
  if (scene.heat_map) {
    const Size legend = image::legend_size(text_scale);
    const int top = board_area(window).height - legend.height;
    screen.fill({0, top, legend.width, legend.height}, ink::panel);
    image::draw_legend(screen, {0, top}, text_scale);
  }
  draw_side_panel(screen, scene);
  draw_bottom_panel(screen, scene);
  return screen;
}

}  // namespace life::app
