#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "image/frame_sink.hpp"

namespace life::image {

// A folder of frames, frame-000000.png upward. Each carries its number in its PNG title, which is
// how a later run tells the frames that it may replace from a user's files of the same name.
class FrameFolder final : public FrameSink {
 public:
  static constexpr int max_frames = 1'000'000;

  // Creates the folder. Throws std::runtime_error if it cannot be written, or if one of the frames
  // would replace a user's file. An older run's frames stay until the first new one is written.
  FrameFolder(std::filesystem::path folder, int frame_count);

  // Files that are named like later frames, but are the user's and so will stay.
  const std::vector<std::filesystem::path>& strangers() const { return strangers_; }

  std::string encode(int frame, const Picture& picture) const override;
  void write(int frame, const std::string& bytes) override;

 private:
  std::filesystem::path path_of(int frame) const;

  std::filesystem::path folder_;
  std::vector<int> older_frames_;
  std::vector<std::filesystem::path> strangers_;
};

}  // namespace life::image
