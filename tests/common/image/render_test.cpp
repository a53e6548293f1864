#include "image/render.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "image/text.hpp"
#include "life/reference.hpp"
#include "life/soup.hpp"

namespace life::image {
namespace {

Rect random_part_of(const Board& board, std::mt19937& random) {
  const auto below = [&random](int limit) { return static_cast<int>(random() % limit); };
  const int x = below(2) * below(board.width());
  const int y = below(2) * below(board.height());
  return {x, y, board.width() - x - below(2) * below(board.width() - x),
          board.height() - y - below(2) * below(board.height() - y)};
}

TEST(Render, EveryPixelShowsItsCellOrItsNeighbours) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 120; ++trial) {
    const Board board = random_soup(1 + trial, 1 + trial % 7, 0.5, trial);
    const View view{random_part_of(board, random), 1 + trial % 3, 1, trial % 4 != 0,
                    trial % 2 == 0 ? Edges::dead : Edges::wrap};
    const Picture picture = render_cells(board, view);
    ASSERT_EQ(picture.size(),
              (Size{view.cells.width * view.scale, view.cells.height * view.scale}));
    for (int row = 0; row < picture.height(); ++row) {
      for (int column = 0; column < picture.width(); ++column) {
        const int x = view.cells.x + column / view.scale;
        const int y = view.cells.y + row / view.scale;
        const int state = board.get(x, y) ? ink::alive : ink::dead;
        const int heat = ink::heat + count_neighbours(board, x, y, view.edges);
        ASSERT_EQ(picture.at(column, row), view.heat_map ? heat : state) << "trial " << trial;
      }
    }
  }
}

TEST(Render, ZoomedOutALoneCellStillShows) {
  Board board(250, 101);
  board.set(249, 100, true);
  const Picture picture = render_cells(board, {.cells = {0, 0, 250, 101}, .zoom_out = 100});
  ASSERT_EQ(picture.size(), (Size{3, 2}));
  for (int pixel = 0; pixel < 6; ++pixel) {
    EXPECT_EQ(picture.at(pixel % 3, pixel / 3) != ink::dead, pixel == 5) << pixel;
  }
}

TEST(Render, ZoomedOutACrowdIsBrighterAndHotter) {
  for (const bool heat_map : {false, true}) {
    int last = -1;
    for (const double density : {0.0, 0.05, 0.3, 0.7, 1.0}) {
      const View view{.cells = {0, 0, 90, 90}, .zoom_out = 90, .heat_map = heat_map};
      const int shade = render_cells(random_soup(90, 90, density, 1), view).at(0, 0);
      EXPECT_GT(shade, last);
      last = shade;
    }
    EXPECT_EQ(last, heat_map ? ink::heat + 8 : ink::alive);
  }
}

TEST(Render, AHeatMapOfAnySizeHasAllNineColoursInItsLegend) {
  for (const int side : {1, 499, 500}) {
    const View view{.cells = {0, 0, side, 1}, .heat_map = true};
    const Picture frame = render_frame(Board(side, 1), view);
    ASSERT_EQ(frame.size(), frame_size(view));
    for (int neighbours = 0; neighbours <= 8; ++neighbours) {
      EXPECT_GT(std::count(frame.row(1), frame.row(frame.height()), ink::heat + neighbours), 100);
    }
  }
}

TEST(Palette, HeatIsOrderedByLightnessAlone) {
  const auto luminance = [](Rgb colour) {
    const auto linear = [](int value) { return std::pow(value / 255.0, 2.2); };
    return 0.2126 * linear(colour.red) + 0.7152 * linear(colour.green) +
           0.0722 * linear(colour.blue);
  };
  for (int n = 0; n < 8; ++n) {
    EXPECT_GT(luminance(palette()[ink::heat + n + 1]), 1.25 * luminance(palette()[ink::heat + n]));
  }
}

TEST(Text, DrawsOtherScriptsAsQuestionMarksAndStaysOnThePicture) {
  Picture foreign(20, 6);
  Picture plain(20, 6);
  draw_text(foreign, {-2, -2}, "a\xC3\xA9\n and more", ink::text);
  draw_text(plain, {-2, -2}, "a?? and more", ink::text);
  EXPECT_EQ(foreign, plain);
  EXPECT_NE(plain, Picture(20, 6));
}

}  // namespace
}  // namespace life::image
