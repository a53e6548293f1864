#include "life/board.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "life/soup.hpp"

namespace life {
namespace {

TEST(Board, RefusesAnEmptyOrNegativeSide) {
  EXPECT_THROW(Board(0, 5), std::invalid_argument);
  EXPECT_THROW(Board(5, -1), std::invalid_argument);
}

TEST(Board, CountsBytesBeyondThirtyTwoBits) {
  EXPECT_EQ(Board::bytes_for(65536, 65536), 512ULL << 20);
  EXPECT_EQ(Board::bytes_for(1 << 20, 1 << 20), 128ULL << 30);
}

TEST(Board, RowsSurviveUnpackingAndPackingAtEveryWidth) {
  for (int width = 1; width <= 140; ++width) {
    const Board board = random_soup(width, 1, 0.5, width);
    std::vector<std::uint8_t> cells(width);
    board.unpack_row(0, cells.data());
    for (int x = 0; x < width; ++x) ASSERT_EQ(cells[x], board.get(x, 0) ? 1 : 0);
    Board packed = random_soup(width, 1, 1.0, 0);
    packed.pack_row(0, cells.data());
    ASSERT_EQ(packed, board) << "width " << width;
  }
}

TEST(Soup, HasTheDensityAskedFor) {
  EXPECT_EQ(random_soup(100, 7, 0.0, 1).population(), 0);
  EXPECT_EQ(random_soup(100, 7, 1.0, 1).population(), 700);
  for (const double density : {0.01, 0.3, 0.5, 0.9}) {
    const auto alive = static_cast<double>(random_soup(1000, 1000, density, 1).population());
    EXPECT_NEAR(alive / 1e6, density, 0.002);
  }
}

TEST(Soup, DependsOnTheSeedAlone) {
  EXPECT_EQ(random_soup(70, 9, 0.5, 4), random_soup(70, 9, 0.5, 4));
  EXPECT_NE(random_soup(70, 9, 0.5, 4), random_soup(70, 9, 0.5, 5));
}

TEST(Soup, RefusesADensityThatIsNoProbability) {
  for (const double density : {-0.1, 1.1, std::nan("")}) {
    EXPECT_THROW(random_soup(8, 8, density, 1), std::invalid_argument);
  }
}

}  // namespace
}  // namespace life
