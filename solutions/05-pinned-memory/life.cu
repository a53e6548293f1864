// Lesson 05: host memory that the GPU's copy engines can reach directly.
#include <type_traits>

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

struct HostFree {
  void operator()(Cell* cells) const {
    // TODO 2 (1 line): release the memory in the way that matches how it was allocated.
    // STARTER: delete[] cells;
    // BEGIN SOLUTION
    cudaFreeHost(cells);
    // END SOLUTION
  }
};
using HostCells = std::unique_ptr<Cell[], HostFree>;

HostCells allocate_on_host(std::size_t count) {
  // TODO 1 (2 lines): allocate pinned memory instead.
  // STARTER: Cell* cells = new Cell[count];
  // BEGIN SOLUTION
  Cell* cells = nullptr;
  CUDA_CHECK(cudaMallocHost(&cells, count * sizeof(Cell)));
  // END SOLUTION
  return HostCells(cells);
}

// A cudaEvent_t is a pointer, so a unique_ptr can own it as it owns memory.
struct EventDestroy {
  void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
};
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, EventDestroy>;

Event create_event() {
  cudaEvent_t event = nullptr;
  CUDA_CHECK(cudaEventCreate(&event));
  return Event(event);
}

__device__ Cell next_state(Cell alive, int neighbours) { return (neighbours | alive) == 3; }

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

__global__ void step_kernel(const Cell* current, Cell* next, Layout layout) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= layout.width || y >= layout.height) return;
  const std::size_t here = layout.index(x, y);
  next[here] = next_state(current[here], count_neighbours(current, layout, x, y));
}

int divide_rounding_up(int count, int group_size) { return (count + group_size - 1) / group_size; }

class PinnedLife : public life::HostSimulation {
 public:
  explicit PinnedLife(const life::Config& config)
      : layout_{config.width, config.height, static_cast<std::size_t>(config.width)},
        board_(allocate_on_host(layout_.size())),
        current_(allocate_on_device(layout_.size())),
        next_(allocate_on_device(layout_.size())) {}

  Cell* row(int y) override { return board_.get() + layout_.index(0, y); }

  void step() override {
    const std::size_t bytes = layout_.size() * sizeof(Cell);
    // TODO 3a (2 lines): record before_upload_ and after_upload_, one on each side of this copy.
    // BEGIN SOLUTION
    CUDA_CHECK(cudaEventRecord(before_upload_.get()));
    // END SOLUTION
    CUDA_CHECK(cudaMemcpy(current_.get(), board_.get(), bytes, cudaMemcpyHostToDevice));
    // BEGIN SOLUTION
    CUDA_CHECK(cudaEventRecord(after_upload_.get()));
    // END SOLUTION

    const dim3 block(32, 8);
    const dim3 grid(divide_rounding_up(layout_.width, block.x),
                    divide_rounding_up(layout_.height, block.y));
    step_kernel<<<grid, block>>>(current_.get(), next_.get(), layout_);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(board_.get(), next_.get(), bytes, cudaMemcpyDeviceToHost));

    // TODO 3b (4 lines): once the GPU has passed both events, read the time between them,
    // and hand it to life::report_time("upload", milliseconds).
    // BEGIN SOLUTION
    CUDA_CHECK(cudaEventSynchronize(after_upload_.get()));
    float milliseconds = 0;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, before_upload_.get(), after_upload_.get()));
    life::report_time("upload", milliseconds);
    // END SOLUTION
  }

 private:
  Layout layout_;
  HostCells board_;
  DeviceCells current_;
  DeviceCells next_;
  Event before_upload_ = create_event();
  Event after_upload_ = create_event();
};

std::unique_ptr<life::Simulation> make_simulation(const life::Config& config) {
  return std::make_unique<PinnedLife>(config);
}
