// How fast can a 20,000 x 20,000 board cross this machine's link? Lessons 05 and 06 pay for the
// first two lines, one after the other. Lesson 07 can hope for the third.
//
//   nvcc -O2 -Icommon docs/link_speed.cu -o build/link_speed && build/link_speed
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

#include "cuda/check.cuh"

constexpr std::size_t board_bytes = std::size_t{20'000} * 20'000;

// One direction of the link. Its buffers live until the program ends.
class Direction {
 public:
  explicit Direction(cudaMemcpyKind kind) : kind_(kind) {
    CUDA_CHECK(cudaMallocHost(&host_, board_bytes));
    CUDA_CHECK(cudaMalloc(&device_, board_bytes));
    CUDA_CHECK(cudaStreamCreate(&stream_));
  }

  void queue_copy() const {
    const bool up = kind_ == cudaMemcpyHostToDevice;
    CUDA_CHECK(
        cudaMemcpyAsync(up ? device_ : host_, up ? host_ : device_, board_bytes, kind_, stream_));
  }

 private:
  cudaMemcpyKind kind_;
  void* host_ = nullptr;
  void* device_ = nullptr;
  cudaStream_t stream_ = nullptr;
};

void show_median(const char* label, std::initializer_list<const Direction*> directions) {
  std::array<double, 21> milliseconds{};
  for (double& time : milliseconds) {
    const auto start = std::chrono::steady_clock::now();
    for (const Direction* direction : directions) direction->queue_copy();
    CUDA_CHECK(cudaDeviceSynchronize());
    const auto elapsed = std::chrono::steady_clock::now() - start;
    time = std::chrono::duration<double, std::milli>(elapsed).count();
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  const double median = milliseconds[milliseconds.size() / 2];
  const auto bytes = static_cast<double>(directions.size() * board_bytes);
  std::printf("%-14s %6.2f ms %6.1f GB/s\n", label, median, bytes / median / 1e6);
}

int main() try {
  const Direction upload(cudaMemcpyHostToDevice);
  const Direction download(cudaMemcpyDeviceToHost);
  show_median("upload", {&upload});
  show_median("download", {&download});
  show_median("both at once", {&upload, &download});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
