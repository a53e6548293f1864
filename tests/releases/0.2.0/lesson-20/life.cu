// Lesson 20: fewer launches.
#include <vector>

#include "cuda/check.cuh"
#include "life/lesson.hpp"

using life::Cell;

struct Layout {
  int width;
  int height;
  std::size_t stride;

  __host__ __device__ std::size_t size() const { return height * stride; }
  __host__ __device__ std::size_t index(int x, int y) const { return y * stride + x; }
};

struct DeviceFree {
  void operator()(Cell* cells) const { cudaFree(cells); }
};
using DeviceCells = std::unique_ptr<Cell[], DeviceFree>;

DeviceCells allocate_on_device(std::size_t count) {
  Cell* cells = nullptr;
  CUDA_CHECK(cudaMalloc(&cells, count * sizeof(Cell)));
  return DeviceCells(cells);
}

__device__ Cell next_state(Cell alive, int neighbours) {
  // Being alive sets the count's lowest bit: that turns 2 into 3, and nothing else into 3.
  return (neighbours | alive) == 3;
}

// This branch may stay. It depends on where a thread is, never on what the cells hold.
__device__ Cell cell_at(const Cell* board, Layout layout, int x, int y) {
  if (x < 0 || x >= layout.width || y < 0 || y >= layout.height) return 0;
  return board[layout.index(x, y)];
}

__device__ int count_neighbours(const Cell* board, Layout layout, int x, int y) {
  int neighbours = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      if (dx != 0 || dy != 0) neighbours += cell_at(board, layout, x + dx, y + dy);
    }
  }
  return neighbours;
}

__global__ void step_kernel(const Cell* current, Cell* next, Layout layout, int top) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = top + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= layout.width || y >= layout.height) return;
  const std::size_t here = layout.index(x, y);
  next[here] = next_state(current[here], count_neighbours(current, layout, x, y));
}

int divide_rounding_up(int count, int group_size) { return (count + group_size - 1) / group_size; }

class BranchlessLife : public life::HostSimulation {
 public:
  explicit BranchlessLife(const life::Config& config)
      : layout_{config.width, config.height, static_cast<std::size_t>(config.width)},
        board_(layout_.size()),
        current_(allocate_on_device(layout_.size())),
        next_(allocate_on_device(layout_.size())) {}

  Cell* row(int y) override { return board_.data() + layout_.index(0, y); }

  void step() override {
    const std::size_t bytes = layout_.size() * sizeof(Cell);
    CUDA_CHECK(cudaMemcpy(current_.get(), board_.data(), bytes, cudaMemcpyHostToDevice));

    const dim3 block(32, 8);
    // TODO 1 (1 line): use fewer strips, since each is a launch.
    // BEGIN SOLUTION
    const int strips = 2;
    // END SOLUTION
    // STARTER: const int strips = 16;
    const dim3 grid(divide_rounding_up(layout_.width, block.x),
                    divide_rounding_up(layout_.height, strips * block.y));
    for (int top = 0; top < layout_.height; top += grid.y * block.y) {
      step_kernel<<<grid, block>>>(current_.get(), next_.get(), layout_, top);
      CUDA_CHECK(cudaGetLastError());
    }

    CUDA_CHECK(cudaMemcpy(board_.data(), next_.get(), bytes, cudaMemcpyDeviceToHost));
  }

 private:
  Layout layout_;
  std::vector<Cell> board_;  // In host memory.
  DeviceCells current_;      // These two are in device memory.
  DeviceCells next_;
};

std::unique_ptr<life::Simulation> make_simulation(const life::Config& config) {
  return std::make_unique<BranchlessLife>(config);
}
