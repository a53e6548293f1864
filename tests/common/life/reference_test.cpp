#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "life/reference.hpp"
#include "life/soup.hpp"
#include "life/variant.hpp"

namespace life {
namespace {

Board centred(int side, const std::vector<std::string>& rows) {
  Board board(side, side);
  const int width = static_cast<int>(rows.front().size());
  const int height = static_cast<int>(rows.size());
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      board.set(side / 2 - width / 2 + x, side / 2 - height / 2 + y, rows[y][x] == 'O');
    }
  }
  return board;
}

// The populations in these three tests are Golly's.
TEST(Reference, RPentominoSettlesAt116Cells) {
  const Board before = reference_advance(centred(640, {".OO", "OO.", ".O."}), 1102);
  EXPECT_EQ(before.population(), 118);
  EXPECT_EQ(reference_advance(before, 1).population(), 116);
}

TEST(Reference, GosperGunHas86CellsAtGeneration300) {
  const Board gun = centred(256, {
                                     "........................O...........",
                                     "......................O.O...........",
                                     "............OO......OO............OO",
                                     "...........O...O....OO............OO",
                                     "OO........O.....O...OO..............",
                                     "OO........O...O.OO....O.O...........",
                                     "..........O.....O.......O...........",
                                     "...........O...O....................",
                                     "............OO......................",
                                 });
  EXPECT_EQ(reference_advance(gun, 300).population(), 86);
}

TEST(Reference, DiehardVanishesAtGeneration130) {
  const Board before = reference_advance(centred(64, {"......O.", "OO......", ".O...OOO"}), 129);
  EXPECT_EQ(before.population(), 2);
  EXPECT_EQ(reference_advance(before, 1).population(), 0);
}

TEST(Reference, AGliderGoesRoundATorus) {
  const Board glider = centred(9, {".O.", "..O", "OOO"});
  EXPECT_NE(reference_advance(glider, 4, Edges::wrap), glider);
  EXPECT_EQ(reference_advance(glider, 4 * 9, Edges::wrap), glider);
}

TEST(Variant, WithNoChangeItIsTheReference) {
  const Board soup = random_soup(70, 9, 0.4, 1);
  for (const Edges edges : {Edges::dead, Edges::wrap}) {
    EXPECT_EQ(Variant{}.advance(soup, 5, edges), reference_advance(soup, 5, edges));
  }
}

TEST(Variant, WeighsEachNeighbourAndSeesItsLiveSide) {
  const Variant variant = Variant::parse("310200121/B246/S135/top");
  Board board(3, 3);
  EXPECT_EQ(variant.count(board, 0, 0, Edges::dead), 3 + 1 + 0);
  EXPECT_EQ(variant.count(board, 0, 0, Edges::wrap), 0);
  board.set(1, 2, true);
  EXPECT_EQ(variant.advance(board, 1, Edges::dead), centred(3, {"OOO", ".O.", "..O"}));
  EXPECT_THROW(Variant::parse("31/B2/S1/top"), std::invalid_argument);
}

}  // namespace
}  // namespace life
