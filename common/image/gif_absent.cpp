// Takes the place of gif.cpp where giflib is not installed.
#include <stdexcept>

#include "image/gif.hpp"

namespace life::image {

std::unique_ptr<FrameSink> open_gif(const std::filesystem::path& /*path*/, Size /*size*/,
                                    int /*frames_per_second*/) {
  throw std::runtime_error(
      "this program was built without giflib; `./course run --gif` installs it and builds again");
}

}  // namespace life::image
