#pragma once

#include <filesystem>
#include <memory>

#include "image/frame_sink.hpp"
#include "life/geometry.hpp"

namespace life::image {

// A GIF counts time in hundredths of a second, and browsers slow down anything faster than two.
inline constexpr int max_gif_frames_per_second = 50;

// An animation that loops for ever. The file appears when it is finished. Throws
// std::runtime_error if it cannot be written, or if the program was built without giflib.
std::unique_ptr<FrameSink> open_gif(const std::filesystem::path& path, Size size,
                                    int frames_per_second);

}  // namespace life::image
