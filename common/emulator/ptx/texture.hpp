// What a texture or surface object points to.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "emulator/runtime/cuda_api.hpp"

namespace cuda_emulator::ptx {

struct Texture {
  std::uint8_t* bytes = nullptr;
  std::array<std::int64_t, 3> extent{1, 1, 1};  // In texels. The last also counts layers and faces.
  std::size_t pitch = 0;
  cudaChannelFormatDesc format{};
  cudaTextureDesc sampling{};
  bool is_linear_memory = false;

  std::size_t texel_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }
};

}  // namespace cuda_emulator::ptx
