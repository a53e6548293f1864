#include "patterns/write.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "life/soup.hpp"
#include "patterns/place.hpp"
#include "patterns/read.hpp"
#include "patterns/scanning.hpp"
#include "scratch.hpp"

namespace life::patterns {
namespace {

using namespace life::testing;

std::string text_of(const Board& board, Format format, Rule rule = conway,
                    Edges edges = Edges::dead) {
  std::string text;
  write_pattern(board, rule, edges, format, [&text](std::string_view piece) { text += piece; });
  return text;
}

Board placed(const std::string& text, Size size, std::optional<Point> at = {}) {
  return place(read_pattern(text, "f"), size, at);
}

// Widths on both sides of a word's 64 cells, and densities from empty to full.
Board random_board(std::mt19937& random) {
  constexpr std::array densities = {0.0, 0.002, 0.05, 0.5, 0.98, 1.0};
  const int width = 1 + static_cast<int>(random() % 200);
  const int height = 1 + static_cast<int>(random() % 20);
  const double density = densities[random() % densities.size()];
  return random_soup(width, height, density, random());
}

Size size_of(const Board& board) { return {board.width(), board.height()}; }

TEST(Write, KeepsTheWholeBoard) {
  const Board board = placed("bo$2bo$3o!", {6, 5}, Point{1, 2});
  EXPECT_EQ(text_of(board, Format::rle, conway, Edges::wrap),
            "#CXRLE Pos=-3,-2\nx = 6, y = 5, rule = B3/S23:T6,5\n2$2bo$3bo$b3o!\n");
  EXPECT_EQ(text_of(board, Format::cells), "......\n......\n..O...\n...O..\n.OOO..\n");
}

TEST(RoundTrip, RleKeepsCellsRuleAndEdges) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Board board = random_board(random);
    const Rule rule{static_cast<std::uint16_t>(random() & 0x1FE),
                    static_cast<std::uint16_t>(random() & 0x1FF)};
    const Edges edges = random() % 2 == 0 ? Edges::dead : Edges::wrap;
    const std::string text = text_of(board, Format::rle, rule, edges);
    const Pattern pattern = read_pattern(text, "f");
    ASSERT_EQ(pattern.universe, (Universe{rule, BoundedGrid{size_of(board), edges}})) << text;
    ASSERT_EQ(place(pattern, size_of(board)), board) << text;
    for (Lines lines(text); const auto line = lines.next();) ASSERT_LE(line->size(), 70U);
  }
}

TEST(RoundTrip, PlaintextKeepsCells) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 300; ++trial) {
    const Board board = random_board(random);
    ASSERT_EQ(read_pattern(text_of(board, Format::cells), "f").cells, board) << "trial " << trial;
  }
}

TEST(RoundTrip, TheFormatsThatAreOnlyReadAgree) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 100; ++trial) {
    Board board = random_board(random);
    board.set(0, 0, true);  // A list of live cells has no margins.
    std::string blocks = "#Life 1.05\n";
    std::string list = "#Life 1.06\n";
    std::string grid;
    for (int y = 0; y < board.height(); ++y) {
      blocks += "#P -70 " + std::to_string(y - 9) + "\n";
      for (int x = 0; x < board.width(); ++x) {
        blocks += board.get(x, y) ? '*' : '.';
        grid += board.get(x, y) ? "X " : "0 ";
        if (board.get(x, y)) list += std::to_string(x - 70) + " " + std::to_string(y - 9) + "\n";
      }
      blocks += '\n';
      grid += '\n';
    }
    for (const std::string& text : {blocks, list, grid}) {
      ASSERT_EQ(placed(text, size_of(board), Point{0, 0}), board) << text;
    }
  }
}

TEST(Place, CentresAsGollyDoes) {
  EXPECT_EQ(rows_of(placed("3o!", {6, 2})), "....../..OOO.");
  EXPECT_EQ(rows_of(placed("2o!", {5, 3})), "...../.OO../.....");
}

TEST(Place, KeepsDeadMarginsOnlyWhereThereIsRoom) {
  EXPECT_EQ(rows_of(placed("x = 5, y = 1\no!", {5, 1})), "O....");
  EXPECT_EQ(rows_of(placed("x = 500, y = 1\n9$9bo!", {5, 1})), "..O..");
}

TEST(Place, PutsTheFilesCornerAtTheGivenCell) {
  EXPECT_EQ(rows_of(placed("$bo!", {4, 2}, Point{2, 0})), "..../...O");
  EXPECT_EQ(rows_of(placed("$bo!", {2, 1}, Point{-1, -1})), "O.");
}

TEST(Place, FollowsGollyOnTheFilesOwnGrid) {
  EXPECT_EQ(rows_of(placed("#CXRLE Pos=1,-1\nx=1,y=1,rule=B3/S23:P5,2\no!", {5, 2})),
            "...O./.....");
  EXPECT_EQ(rows_of(placed("x=3,y=1,rule=B3/S23:P5,2\no!", {5, 2})), "...../.O...");
  EXPECT_EQ(rows_of(placed("x=0,y=0,rule=B3/S23:P5,2\no!", {5, 2})), "O..../.....");
}

TEST(Place, RefusesToLoseACell) {
  EXPECT_TRUE(refuses([] { placed("3o!", {2, 9}); }, "is 3x1 and does not fit on a board of 2x9"));
  EXPECT_TRUE(refuses([] { placed("3o!", {9, 9}, Point{7, 0}); }, "does not fit at 7,0"));
  EXPECT_TRUE(refuses([] { placed("3o!", {9, 9}, Point{0, -1}); }, "does not fit at 0,-1"));
}

}  // namespace
}  // namespace life::patterns
