// Lesson 03: a first kernel, with one GPU thread for each cell.
#include <vector>

#include "cuda/check.cuh"
#include "life/lesson.hpp"

using life::Cell;

// __host__ __device__ compiles a function twice: once for the CPU and once for the GPU.
struct Layout {
  int width;
  int height;
  std::size_t stride;

  __host__ __device__ std::size_t size() const { return height * stride; }
  __host__ __device__ std::size_t index(int x, int y) const { return y * stride + x; }
};

// A unique_ptr calls this when it lets go of its pointer, so the memory is freed on every path.
struct DeviceFree {
  void operator()(Cell* cells) const {
    // TODO 1b (1 line): give the memory back.
    // BEGIN SOLUTION
    cudaFree(cells);  // Not checked: this runs in destructors, which must not throw.
    // END SOLUTION
  }
};
using DeviceCells = std::unique_ptr<Cell[], DeviceFree>;

DeviceCells allocate_on_device(std::size_t count) {
  Cell* cells = nullptr;
  // TODO 1a (1 line): point `cells` at room for `count` cells in device memory. Wrap this call, and
  // those in step(), in CUDA_CHECK(...).
  // BEGIN SOLUTION
  CUDA_CHECK(cudaMalloc(&cells, count * sizeof(Cell)));
  // END SOLUTION
  return DeviceCells(cells);
}

// The next three are lesson 02's functions. __device__ compiles them for the GPU.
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

__device__ Cell next_state(Cell alive, int neighbours) {
  if (neighbours == 3) return 1;
  if (alive && neighbours == 2) return 1;
  return 0;
}

// __global__ makes a kernel: the host starts it, and every thread of the launch runs it once.
__global__ void step_kernel(const Cell* current, Cell* next, Layout layout) {
  // TODO 4 (3 lines): find this thread's cell.
  // The grid overhangs the board, so some threads have none.
  // STARTER: const int x = 0;
  // STARTER: const int y = 0;
  // BEGIN SOLUTION
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= layout.width || y >= layout.height) return;
  // END SOLUTION
  const std::size_t here = layout.index(x, y);
  next[here] = next_state(current[here], count_neighbours(current, layout, x, y));
}

int divide_rounding_up(int count, int group_size) { return (count + group_size - 1) / group_size; }

class NaiveLife : public life::HostSimulation {
 public:
  explicit NaiveLife(const life::Config& config)
      : layout_{config.width, config.height, static_cast<std::size_t>(config.width)},
        board_(layout_.size()),
        current_(allocate_on_device(layout_.size())),
        next_(allocate_on_device(layout_.size())) {}

  Cell* row(int y) override { return board_.data() + layout_.index(0, y); }

  void step() override {
    // TODO 2a (2 lines): copy board_ to current_.
    // BEGIN SOLUTION
    const std::size_t bytes = layout_.size() * sizeof(Cell);
    CUDA_CHECK(cudaMemcpy(current_.get(), board_.data(), bytes, cudaMemcpyHostToDevice));
    // END SOLUTION

    // TODO 3 (4 lines): launch step_kernel, with enough blocks to give every cell a thread.
    // BEGIN SOLUTION
    const dim3 block(32, 8);
    const dim3 grid(divide_rounding_up(layout_.width, block.x),
                    divide_rounding_up(layout_.height, block.y));
    step_kernel<<<grid, block>>>(current_.get(), next_.get(), layout_);
    // END SOLUTION

    // TODO 5 (1 line): a launch returns nothing, so ask whether it was accepted.
    // BEGIN SOLUTION
    CUDA_CHECK(cudaGetLastError());
    // END SOLUTION

    // TODO 2b (1 line): copy next_ back to board_. The copy waits for the kernel by itself.
    // BEGIN SOLUTION
    CUDA_CHECK(cudaMemcpy(board_.data(), next_.get(), bytes, cudaMemcpyDeviceToHost));
    // END SOLUTION
  }

 private:
  Layout layout_;
  std::vector<Cell> board_;  // In host memory.
  DeviceCells current_;      // These two are in device memory.
  DeviceCells next_;
};

std::unique_ptr<life::Simulation> make_simulation(const life::Config& config) {
  return std::make_unique<NaiveLife>(config);
}
