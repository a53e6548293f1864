#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "life/cpu_engine.hpp"
#include "life/reference.hpp"
#include "life/soup.hpp"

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

TEST(CpuEngine, AgreesWithTheReferenceOnAnySizeRuleAndEdge) {
  std::mt19937 random(1);
  for (const int width : {1, 2, 3, 63, 64, 65, 127, 128, 129, 200}) {
    for (int trial = 0; trial < 40; ++trial) {
      const Config config{width, 1 + static_cast<int>(random() % 9),
                          trial % 2 == 0 ? Edges::dead : Edges::wrap};
      const auto counts = [&] { return static_cast<std::uint16_t>(random() % 512); };
      const Rule rule = trial < 20 ? conway : Rule{counts(), counts()};
      const int generations = static_cast<int>(random() % 5);
      Board board = random_soup(config.width, config.height, 0.5, random());
      const Board expected = reference_advance(board, generations, config.edges, rule);

      const auto engine = make_cpu_engine(config, rule);
      engine->load(board);
      engine->advance(generations);
      engine->store(board);
      ASSERT_EQ(board, expected) << "width " << width << ", trial " << trial;
    }
  }
}

}  // namespace
}  // namespace life
