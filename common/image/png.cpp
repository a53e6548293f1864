#include "image/png.hpp"

#include <zlib.h>

#include <cstdlib>
#include <fstream>
#include <new>
#include <stdexcept>

#include "files/atomic_file.hpp"

namespace {

// stb lets its user supply the compressor, and frees the result. zlib is both faster and tighter
// than the one built in.
unsigned char* deflate_for_stb(const unsigned char* bytes, int count, int* packed_count,
                               int /*quality*/) {
  constexpr int level = 3;  // The last of zlib's fast levels.
  uLongf capacity = compressBound(count);
  auto* packed = static_cast<unsigned char*>(std::malloc(capacity));
  if (packed == nullptr || compress2(packed, &capacity, bytes, count, level) != Z_OK) {
    std::free(packed);
    return nullptr;
  }
  *packed_count = static_cast<int>(capacity);
  return packed;
}

}  // namespace

#define STBIW_ZLIB_COMPRESS deflate_for_stb
#define STBI_WRITE_NO_STDIO
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

namespace life::image {
namespace {

static_assert(sizeof(Rgb) == 3, "rows go to the encoder as they are");

// The signature and the IHDR chunk, which open every PNG file.
constexpr std::size_t header_bytes = 33;

std::string big_endian(std::size_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16),
          static_cast<char>(number >> 8), static_cast<char>(number)};
}

std::string title_chunk(std::string_view title) {
  const std::string data = std::string("Title") + '\0' + std::string(title);
  const std::string checked = "tEXt" + data;
  const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(checked.data()), checked.size());
  return big_endian(data.size()) + checked + big_endian(crc);
}

void append_to_string(void* text, void* bytes, int count) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), count);
}

}  // namespace

std::string encode_png(const Image& image, std::string_view title) {
  if (image.size().area() == 0 || std::max(image.width(), image.height()) > max_image_side) {
    throw std::runtime_error("cannot make a picture of " + to_string(image.size()) +
                             " pixels: a side is from 1 to " + std::to_string(max_image_side));
  }
  // Filters suit photographs. A few flat colours pack better without, and stb need not try all
  // five.
  [[maybe_unused]] static const int no_filter = stbi_write_force_png_filter = 0;

  std::string png;
  if (stbi_write_png_to_func(append_to_string, &png, image.width(), image.height(), sizeof(Rgb),
                             image.row(0), 0) == 0) {
    throw std::bad_alloc();
  }
  if (!title.empty()) png.insert(header_bytes, title_chunk(title));
  return png;
}

void write_png(const std::filesystem::path& path, const Image& image) {
  files::write_file(path, encode_png(image));
}

bool has_png_title(const std::filesystem::path& path, std::string_view title) {
  const std::string expected = title_chunk(title);
  std::string start(header_bytes + expected.size(), '\0');
  std::ifstream file(path, std::ios::binary);
  return file.read(start.data(), std::ssize(start)) && start.ends_with(expected);
}

}  // namespace life::image
