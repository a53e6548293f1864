// The emulated device. It is the same everywhere, so that a result cannot depend on the machine.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cuda_emulator::device {

constexpr int warp_size = 32;
constexpr int max_block_threads = 1024;
constexpr std::size_t max_checked_blocks = 128;  // That may be resident at once.
constexpr int multiprocessor_registers = 64 << 10;
constexpr std::array<std::uint32_t, 3> max_block{1024, 1024, 64};
constexpr std::array<std::uint32_t, 3> max_grid{0x7FFFFFFF, 65535, 65535};
constexpr std::size_t shared_bytes = 48 << 10;
constexpr std::size_t pitch_alignment = 512;
constexpr std::size_t sector_bytes = 32;

// What a program may size its grid by. A profile gives it the figures of a real GPU.
struct Multiprocessors {
  int count = 8;
  int threads = 1024;  // These three are what each can hold.
  int blocks = 16;
  std::size_t shared_bytes = 64 << 10;
};

// What differs between executors. As it stands, it is a small GPU of compute capability 7.5, the
// oldest that CUDA 13 supports.
struct Model {
  int count = 1;
  int major = 7;
  int minor = 5;
  std::size_t shared_bytes_on_request = 64 << 10;
  std::size_t memory_bytes = std::size_t{16} << 30;
  // Diagnosis keeps a history of every access, so a diagnosed program gets less memory.
  std::size_t diagnosed_memory_bytes = std::size_t{256} << 20;
  // Where CUDA says that a call "may block", and on a GPU it does: may a program count on that?
  bool honours_usual_waits = false;
  Multiprocessors multiprocessors{};
};

}  // namespace cuda_emulator::device
