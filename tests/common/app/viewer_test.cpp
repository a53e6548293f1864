#include "app/view/viewer.hpp"

#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "life/soup.hpp"
#include "scratch.hpp"

namespace life::app {
namespace {

using namespace life::testing;
using namespace std::chrono_literals;

// Goes wrong in the way that a student's lesson may, each time it is stepped.
class FaultySimulation final : public Simulation {
 public:
  explicit FaultySimulation(std::function<void()> fault) : fault_(std::move(fault)) {}
  void load(const Board& /*board*/) override {}
  void advance(int /*generations*/) override { fault_(); }
  void store(Board& board) override { board = Board(board.width(), board.height()); }

 private:
  std::function<void()> fault_;
};

Engine faulty_engine(const std::function<void(const std::stop_token&)>& fault) {
  return {.label = "faulty",
          .runs_on = "emulator",
          .start = [fault](const Config&, Rule, const std::stop_token& stop) {
            return std::make_unique<FaultySimulation>([=] { fault(stop); });
          }};
}

void crash(const std::stop_token& /*stop*/) { throw std::runtime_error("it crashed"); }

void hang(const std::stop_token& stop) {
  while (!stop.stop_requested()) std::this_thread::sleep_for(1ms);
}

class ViewerTest : public ::testing::Test {
 protected:
  static constexpr Size board_size{5, 4};

  static Point pixel_of(int x, int y) {
    const auto [view, corner] = Camera(board_size, board_area(first_window_size)).shot();
    return {corner.x + x * view.scale + view.scale / 2, corner.y + y * view.scale + view.scale / 2};
  }

  void stroke(Tool tool, Point from, Point to) {
    for (const Input& input : std::vector<Input>{Pressed{tool, from}, Moved{to}, Released{}}) {
      viewer_.handle(input);
    }
  }
  void draw_blinker() { stroke(Tool::draw, pixel_of(1, 1), pixel_of(3, 1)); }

  void type(const std::string& text) {
    for (const char letter : text) {
      viewer_.handle(letter == '\n' ? Input(Key::enter) : Input(Typed{{letter}}));
    }
  }
  void type_and_wait(const std::string& text) {
    type(text);
    while (!viewer_.is_idle()) viewer_.update({});
  }

  // Lets a second pass on the viewer's clock, a millisecond at a time.
  void pass_a_second() {
    for (int tick = 0; tick < 1000; ++tick, now_ += 1ms) {
      do viewer_.update(now_);
      while (game_.is_busy());
    }
  }

  std::string rows() const { return rows_of(game_.world().board); }
  std::string notice() const { return viewer_.notice().text; }

  const std::string empty_ = "...../...../...../.....";
  const std::string lying_ = "...../.OOO./...../.....";
  const std::string standing_ = "..O../..O../..O../.....";

  Game game_{{Board(board_size.width, board_size.height)},
             {cpu_engine(), faulty_engine(crash), faulty_engine(hang)}};
  Viewer viewer_{game_, {}, first_window_size};
  Player::Clock::time_point now_ = Player::Clock::now();
};

TEST_F(ViewerTest, AStrokeDrawsOrErasesEveryCellThatItCrosses) {
  stroke(Tool::draw, pixel_of(-2, 1), pixel_of(3, 1));
  stroke(Tool::erase, pixel_of(0, 3), pixel_of(0, 0));
  viewer_.handle(Moved{pixel_of(4, 3)});
  EXPECT_EQ(rows(), lying_);
  EXPECT_EQ(game_.population(), 3);
}

TEST_F(ViewerTest, StepsResetsClearsFillsAndUndoes) {
  draw_blinker();
  type_and_wait("nNn");
  EXPECT_EQ(rows(), standing_);
  EXPECT_EQ(game_.generation(), 3);
  type("r");
  EXPECT_EQ(rows(), lying_);
  EXPECT_EQ(game_.generation(), 0);
  type("c");
  EXPECT_EQ(rows(), empty_);
  type("f");
  EXPECT_EQ(game_.world().board, random_soup(5, 4, default_density, default_seed + 1));
  type("uuu");
  EXPECT_EQ(rows(), standing_);
  EXPECT_EQ(game_.generation(), 3);
  type("uu");
  EXPECT_EQ(rows(), empty_);
  EXPECT_EQ(notice(), "There is nothing to undo.");
}

TEST_F(ViewerTest, AnEditDuringAStepIsNotLost) {
  type("n");
  viewer_.update({});
  ASSERT_TRUE(game_.is_busy());
  draw_blinker();
  type_and_wait("n");
  EXPECT_EQ(rows(), standing_);
}

TEST_F(ViewerTest, PlaysAtTheChosenRate) {
  type("\n");
  pass_a_second();
  EXPECT_EQ(game_.generation(), 10);
  type("+");
  pass_a_second();
  EXPECT_EQ(game_.generation(), 30);
  type(" ");
  pass_a_second();
  EXPECT_EQ(game_.generation(), 30);
}

TEST_F(ViewerTest, WithNoDelayItDoesNotWaitForTheClock) {
  type("d\n");
  for (int finished = 0; finished < 3;) finished += viewer_.update(now_) ? 1 : 0;
  EXPECT_GE(game_.generation(), 3);
}

TEST_F(ViewerTest, ALessonThatCrashesOrHangsCostsNothing) {
  draw_blinker();
  viewer_.handle(Key::tab);
  type_and_wait("\n");
  EXPECT_EQ(notice(), "it crashed");
  viewer_.handle(Key::tab);
  type_and_wait("");
  type("n");
  viewer_.update(now_);
  EXPECT_FALSE(viewer_.update(now_ + 1s));
  EXPECT_TRUE(viewer_.update(now_ + 5s));
  EXPECT_TRUE(notice().starts_with("faulty is slow, or it hangs")) << notice();
  viewer_.handle(Key::tab);
  EXPECT_EQ(rows(), lying_);
  type_and_wait("n");
  EXPECT_EQ(rows(), standing_);
  EXPECT_EQ(notice(), "");
}

TEST_F(ViewerTest, SavesLoadsAndAsksBeforeReplacing) {
  const ScratchFolder folder;
  const std::string name = folder / "a";
  draw_blinker();
  type("s" + name + "\n");
  type("cs" + name + "\n");
  EXPECT_EQ(notice(), name + ".rle exists. Enter replaces it; Esc cancels.");
  viewer_.handle(Key::escape);
  type("l" + name + ".rle\n");
  EXPECT_EQ(rows(), lying_);
  type("cs" + name + "\n\nf");
  viewer_.handle(Dropped{name + ".rle"});
  EXPECT_EQ(rows(), empty_);
}

TEST_F(ViewerTest, KeepsTheBoardsSizeForAPatternThatFits) {
  type("lblinker\n");
  EXPECT_EQ(game_.world().size(), board_size);
  type_and_wait("lgosper-gun\nn");
  EXPECT_EQ(game_.world().size(), (Size{256, 256}));
  EXPECT_EQ(game_.population(), 39);
}

TEST_F(ViewerTest, ABadFileLeavesTheDrawing) {
  draw_blinker();
  type("lno such file\n");
  EXPECT_TRUE(notice().starts_with("there is no file"));
  type("slife.cu\n");
  EXPECT_TRUE(notice().ends_with("must end in .rle or .cells"));
  EXPECT_EQ(rows(), lying_);
}

TEST_F(ViewerTest, AsksBeforeQuittingOnAnUnsavedDrawing) {
  draw_blinker();
  type("q");
  viewer_.handle(Key::escape);
  EXPECT_FALSE(viewer_.wants_to_quit());
  type("q\n");
  EXPECT_TRUE(viewer_.wants_to_quit());
}

TEST_F(ViewerTest, DrawsAtAnySizeOfWindow) {
  type("fh");
  for (const Size size : {Size{1, 1}, Size{340, 900}, Size{2000, 90}}) {
    viewer_.handle(Resized{size});
    EXPECT_EQ(viewer_.draw().size(), size);
  }
}

TEST(Camera, ZoomsAboutThePointer) {
  Camera camera({1000, 1000}, {800, 600});
  camera.zoom(5, {400, 300});
  const Point before = camera.cell_at({123, 456});
  camera.zoom(4, {123, 456});
  EXPECT_EQ(camera.cell_at({123, 456}), before);
  EXPECT_EQ(camera.shot().view.scale, 12);
}

TEST(Camera, AlwaysShowsPartOfTheBoardWhereTheMouseFindsIt) {
  std::mt19937 random(1);
  const auto up_to = [&random](int limit) {
    return static_cast<int>(random() % (2 * limit + 1)) - limit;
  };
  for (const Size board : {Size{1, 1}, Size{64, 48}, Size{5001, 3}, Size{Board::max_side, 77777}}) {
    Camera camera(board, {790, 600});
    for (int move = 0; move < 500; ++move) {
      camera.zoom(up_to(4), {400 + up_to(400), 300 + up_to(300)});
      camera.pan({up_to(900), up_to(900)});
      const auto [view, top_left] = camera.shot();
      ASSERT_TRUE(view.cells.width > 0 && view.cells.height > 0 && view.cells.fits_in(board));
      ASSERT_EQ(camera.cell_at(top_left), (Point{view.cells.x, view.cells.y}));
    }
  }
}

}  // namespace
}  // namespace life::app
