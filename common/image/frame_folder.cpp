#include "image/frame_folder.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <optional>
#include <stdexcept>
#include <utility>

#include "files/atomic_file.hpp"
#include "image/png.hpp"

namespace life::image {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "frame-";
constexpr std::string_view suffix = ".png";
constexpr std::size_t digits = 6;

std::string title_of(int frame) { return "CUDA Life frame " + std::to_string(frame); }

std::optional<int> frame_named(const std::string& name) {
  if (name.size() != prefix.size() + digits + suffix.size() || !name.starts_with(prefix) ||
      !name.ends_with(suffix)) {
    return std::nullopt;
  }
  const std::string number = name.substr(prefix.size(), digits);
  if (number.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  return std::stoi(number);
}

}  // namespace

FrameFolder::FrameFolder(fs::path folder, int frame_count) : folder_(std::move(folder)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (!error && access(folder_.c_str(), R_OK | W_OK | X_OK) != 0) {
    error.assign(errno, std::generic_category());
  }
  if (error) {
    throw std::runtime_error("cannot write frames to " + folder_.string() + ": " + error.message());
  }

  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::optional<int> frame = frame_named(entry.path().filename().string());
    if (!frame) continue;
    if (fs::is_regular_file(entry.symlink_status()) && has_png_title(entry, title_of(*frame))) {
      older_frames_.push_back(*frame);
    } else if (*frame < frame_count) {
      throw std::runtime_error(entry.path().string() +
                               " is in the way, and no earlier run wrote it: move it, or choose "
                               "another folder");
    } else {
      strangers_.push_back(entry.path());
    }
  }
  // Last first, so that an interrupted clean-up leaves no gap either.
  std::sort(older_frames_.begin(), older_frames_.end(), std::greater());
}

std::string FrameFolder::encode(int frame, const Picture& picture) const {
  return encode_png(to_rgb(picture), title_of(frame));
}

void FrameFolder::write(int frame, const std::string& bytes) {
  for (const int older : std::exchange(older_frames_, {})) {
    std::error_code error;
    fs::remove(path_of(older), error);
    if (error) {
      throw std::runtime_error("cannot remove the older frame " + path_of(older).string() + ": " +
                               error.message());
    }
  }
  files::write_file(path_of(frame), bytes);
}

fs::path FrameFolder::path_of(int frame) const {
  const std::string number = std::to_string(frame);
  return folder_ /
         std::string(prefix).append(digits - number.size(), '0').append(number).append(suffix);
}

}  // namespace life::image
