#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "image/image.hpp"

namespace life::image {

// The encoder counts bytes in an int, which a larger square would overflow.
inline constexpr int max_image_side = 16384;

// The bytes of a PNG file. A title, if given, is kept in the file as text.
std::string encode_png(const Image& image, std::string_view title = {});

// Writes the whole file or nothing. Throws std::runtime_error with one plain line.
void write_png(const std::filesystem::path& path, const Image& image);

// Whether this is a file that encode_png() gave this title.
bool has_png_title(const std::filesystem::path& path, std::string_view title);

}  // namespace life::image
