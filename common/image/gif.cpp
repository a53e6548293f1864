#include "image/gif.hpp"

#include <gif_lib.h>

#include <array>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "files/atomic_file.hpp"

namespace life::image {
namespace {

// giflib, writing to memory. No frame of a GIF depends on another, so each is given a stream of
// its own, on any thread, and the pieces are joined into one file.
class GifStream {
 public:
  explicit GifStream(Size size) {
    int error = 0;
    gif_.reset(EGifOpen(&bytes_, append, &error));
    if (!gif_) fail(error);
    std::vector<GifColorType> colours;
    for (const Rgb colour : palette()) colours.push_back({colour.red, colour.green, colour.blue});
    const ColorMapObject map{ink::count, GifBitSize(ink::count), false, colours.data()};
    constexpr int bits_per_primary = 8;
    EGifSetGifVersion(gif_.get(), /*gif89=*/true);
    check(
        EGifPutScreenDesc(gif_.get(), size.width, size.height, bits_per_primary, ink::dead, &map));
  }

  void put_endless_loop() {
    constexpr std::string_view application = "NETSCAPE2.0";
    constexpr std::array<GifByteType, 3> repeat_for_ever = {1, 0, 0};
    check(EGifPutExtensionLeader(gif_.get(), APPLICATION_EXT_FUNC_CODE));
    check(EGifPutExtensionBlock(gif_.get(), application.size(), application.data()));
    check(EGifPutExtensionBlock(gif_.get(), repeat_for_ever.size(), repeat_for_ever.data()));
    check(EGifPutExtensionTrailer(gif_.get()));
  }

  void put_frame(const Picture& picture, int hundredths_of_a_second) {
    const GraphicsControlBlock control{DISPOSE_DO_NOT, false, hundredths_of_a_second,
                                       NO_TRANSPARENT_COLOR};
    std::array<GifByteType, 4> extension{};
    EGifGCBToExtension(&control, extension.data());
    check(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()));
    check(EGifPutImageDesc(gif_.get(), 0, 0, picture.width(), picture.height(), false, nullptr));
    std::vector<GifPixelType> line;  // A copy, because giflib writes to the line that it is given.
    for (int y = 0; y < picture.height(); ++y) {
      line.assign(picture.row(y), picture.row(y + 1));
      check(EGifPutLine(gif_.get(), line.data(), picture.width()));
    }
  }

  void put_end() { gif_.reset(); }

  // What has been written since the last call.
  std::string take() { return std::exchange(bytes_, {}); }

 private:
  struct Close {
    void operator()(GifFileType* gif) const { EGifCloseFile(gif, nullptr); }
  };

  static int append(GifFileType* gif, const GifByteType* bytes, int count) {
    static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(bytes), count);
    return count;
  }

  [[noreturn]] static void fail(int error) {
    const char* reason = GifErrorString(error);
    throw std::runtime_error(std::string("giflib: ") + (reason != nullptr ? reason : "failed"));
  }

  void check(int result) const {
    if (result == GIF_ERROR) fail(gif_->Error);
  }

  std::string bytes_;
  std::unique_ptr<GifFileType, Close> gif_;
};

class GifFile final : public FrameSink {
 public:
  GifFile(const std::filesystem::path& path, Size size, int frames_per_second)
      : file_(path), outline_(size), frames_per_second_(frames_per_second) {
    outline_.put_endless_loop();
    file_.write(outline_.take());
  }

  std::string encode(int frame, const Picture& picture) const override {
    GifStream stream(picture.size());
    stream.take();  // The file has its header already.
    stream.put_frame(picture, start_of(frame + 1) - start_of(frame));
    return stream.take();
  }

  void write(int /*frame*/, const std::string& bytes) override { file_.write(bytes); }

  void finish() override {
    outline_.put_end();
    file_.write(outline_.take());
    file_.commit();
  }

 private:
  // In hundredths of a second. Rounding each start, not each length, keeps the rate exact.
  int start_of(int frame) const { return frame * 100 / frames_per_second_; }

  files::AtomicFile file_;
  GifStream outline_;  // All of the file but its frames.
  int frames_per_second_;
};

}  // namespace

std::unique_ptr<FrameSink> open_gif(const std::filesystem::path& path, Size size,
                                    int frames_per_second) {
  return std::make_unique<GifFile>(path, size, frames_per_second);
}

}  // namespace life::image
