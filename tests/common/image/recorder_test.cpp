#include "image/recorder.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <semaphore>
#include <thread>

#include "files/atomic_file.hpp"
#include "image/frame_folder.hpp"
#include "image/gif.hpp"
#include "image/png.hpp"
#include "life/soup.hpp"
#include "scratch.hpp"

// A decoder that shares no code with either encoder.
#define STBI_ONLY_GIF
#define STBI_ONLY_PNG
#define STB_IMAGE_IMPLEMENTATION
#include <stb/stb_image.h>

namespace life::image {
namespace {

using namespace life::testing;
using namespace std::chrono_literals;
using Names = std::set<std::string>;
using Decoded = std::unique_ptr<stbi_uc, void (*)(void*)>;

const View view{.cells = {0, 0, 37, 11}, .scale = 3};

Board board_for(int frame) { return random_soup(37, 11, 0.4, frame); }
Image image_for(int frame) { return to_rgb(render_frame(board_for(frame), view)); }

void record(std::unique_ptr<FrameSink> sink, int frames) {
  std::vector<std::unique_ptr<FrameSink>> sinks;
  sinks.push_back(std::move(sink));
  Recorder recorder(view, std::move(sinks));
  for (int frame = 0; frame < frames; ++frame) recorder.add(board_for(frame));
  recorder.finish();
}

void record_into(const ScratchFolder& folder, int frames) {
  record(std::make_unique<FrameFolder>(folder.path(), frames), frames);
}

Image image_from(const stbi_uc* pixels, Size size) {
  Image image(size.width, size.height);
  std::copy_n(pixels, size.area() * sizeof(Rgb), reinterpret_cast<stbi_uc*>(image.row(0)));
  return image;
}

TEST(FrameFolder, HoldsEachFrameUnderItsNumber) {
  const ScratchFolder folder;
  record_into(folder, 10);
  ASSERT_EQ(folder.names().size(), 10U);
  for (int frame = 0; frame < 10; ++frame) {
    const auto path = folder / ("frame-00000" + std::to_string(frame) + ".png");
    Size size;
    const Decoded pixels(stbi_load(path.c_str(), &size.width, &size.height, nullptr, 3),
                         stbi_image_free);
    ASSERT_TRUE(pixels);
    EXPECT_EQ(image_from(pixels.get(), size), image_for(frame)) << path;
  }
}

TEST(FrameFolder, AShorterRerunRemovesOnlyWhatARunWrote) {
  const ScratchFolder folder;
  record_into(folder, 5);
  write_png(folder / "frame-000003.png", Image(1, 1));
  std::filesystem::copy(folder / "frame-000001.png", folder / "frame-000900.png");
  std::filesystem::copy(folder / "frame-000004.png", folder / "frame-best.png");
  record_into(folder, 2);
  EXPECT_EQ(folder.names(), (Names{"frame-000000.png", "frame-000001.png", "frame-000003.png",
                                   "frame-000900.png", "frame-best.png"}));
}

TEST(FrameFolder, RefusesToReplaceAUsersFile) {
  const ScratchFolder folder;
  record_into(folder, 3);
  files::write_file(folder / "frame-000001.png", "mine");
  EXPECT_TRUE(refuses([&] { record_into(folder, 2); }, "frame-000001.png is in the way"));
  EXPECT_EQ(contents_of(folder / "frame-000001.png"), "mine");
  EXPECT_EQ(folder.names().size(), 3U);
}

TEST(Gif, HoldsEveryFrameAtTheRateAskedFor) {
#if !HAS_GIFLIB
  GTEST_SKIP() << "giflib is not installed";
#endif
  const ScratchFolder folder;
  record(open_gif(folder / "a.gif", frame_size(view), 30), 6);

  const std::string bytes = contents_of(folder / "a.gif");
  Size size;
  int frames = 0;
  int* milliseconds = nullptr;
  const Decoded pixels(
      stbi_load_gif_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), bytes.size(),
                                &milliseconds, &size.width, &size.height, &frames, nullptr, 3),
      stbi_image_free);
  const std::unique_ptr<int, void (*)(void*)> owner(milliseconds, stbi_image_free);
  ASSERT_EQ(frames, 6);
  EXPECT_EQ(std::vector(milliseconds, milliseconds + frames),
            (std::vector{30, 30, 40, 30, 30, 40}));
  for (int frame = 0; frame < frames; ++frame) {
    EXPECT_EQ(image_from(pixels.get() + frame * size.area() * sizeof(Rgb), size), image_for(frame));
  }
  EXPECT_TRUE(bytes.starts_with("GIF89a") && bytes.ends_with(';'));
}

// Frame 0 is not done until frame 1 is, so this works only if the two are encoded at once.
class OvertakenSink final : public FrameSink {
 public:
  std::string encode(int frame, const Picture& /*picture*/) const override {
    EXPECT_LE(frame - written_, static_cast<int>(std::thread::hardware_concurrency()));
    if (frame == 0 && !second_is_done_.try_acquire_for(60s)) ADD_FAILURE() << "one frame at a time";
    if (frame == 1) second_is_done_.release();
    if (frame == 200) throw std::runtime_error("frame 200 broke");
    return std::to_string(frame);
  }

  void write(int frame, const std::string& bytes) override {
    EXPECT_EQ(frame, written_++);
    EXPECT_EQ(bytes, std::to_string(frame));
  }

 private:
  mutable std::counting_semaphore<> second_is_done_{0};
  std::atomic<int> written_ = 0;
};

TEST(Recorder, EncodesAFewAtOnceWritesInOrderAndPassesOnAFailure) {
  EXPECT_TRUE(refuses([] { record(std::make_unique<OvertakenSink>(), 300); }, "frame 200 broke"));
}

}  // namespace
}  // namespace life::image
