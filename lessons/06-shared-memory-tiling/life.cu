// Lesson 06: tiles in shared memory, and then four cells to a thread.
#include <cstdint>
#include <cstring>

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
  DeviceCells owner(cells);
  CUDA_CHECK(cudaMemset(cells, 0, count * sizeof(Cell)));  // cell_kernel writes no padding.
  return owner;
}

struct HostFree {
  void operator()(Cell* cells) const { cudaFreeHost(cells); }
};
using HostCells = std::unique_ptr<Cell[], HostFree>;

HostCells allocate_on_host(std::size_t count) {
  Cell* cells = nullptr;
  CUDA_CHECK(cudaMallocHost(&cells, count * sizeof(Cell)));
  std::memset(cells, 0, count * sizeof(Cell));  // The padding must be dead.
  return HostCells(cells);
}

// Four cells side by side, the leftmost in the lowest byte.
using Word = std::uint32_t;
constexpr int cells_per_word = sizeof(Word) / sizeof(Cell);

// A block has one thread for each element of its tile. The halo is one more element all round.
constexpr int tile_width = 32;
constexpr int tile_height = 8;
template <typename Element>
using Tile = Element[tile_height + 2][tile_width + 2];

__device__ Cell next_state(Cell alive, int neighbours) { return (neighbours | alive) == 3; }

template <typename Element>
__device__ Element element_at(const Element* board, Layout layout, int x, int y) {
  if (x < 0 || x >= layout.width || y < 0 || y >= layout.height) return 0;
  return board[layout.index(x, y)];
}

// Fills the tile whose first element, halo aside, is the board's (left, top). All threads of the
// block call this together, and it returns once the whole tile can be read.
template <typename Element>
__device__ void load_tile(Tile<Element>& tile, const Element* board, Layout layout, int left,
                          int top) {
  // TODO 1 (5 lines): store every element of the tile, halo and corners included.

  // TODO 2 (1 line): hold each thread back until the others have stored theirs.
}

// Part one: a cell to a thread.

__global__ void cell_kernel(const Cell* current, Cell* next, Layout layout) {
  __shared__ Tile<Cell> tile;
  const int left = blockIdx.x * tile_width;
  const int top = blockIdx.y * tile_height;
  load_tile(tile, current, layout, left, top);

  // Only now may spare threads leave: they had their share of the tile to load.
  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  if (x >= layout.width || y >= layout.height) return;

  const auto cell_near = [&](int dx, int dy) -> Cell {
    // TODO 3 (1 line): read this cell from the tile, not from global memory.
    return element_at(current, layout, x + dx, y + dy);
  };
  const int neighbours = cell_near(-1, -1) + cell_near(0, -1) + cell_near(1, -1) +  //
                         cell_near(-1, 0) + cell_near(1, 0) +                       //
                         cell_near(-1, 1) + cell_near(0, 1) + cell_near(1, 1);
  next[layout.index(x, y)] = next_state(cell_near(0, 0), neighbours);
}

// Part two: a word to a thread.

// TODO 4b (1 line): switch to word_kernel.
constexpr bool use_words = false;

// The same board, measured in words.
__host__ __device__ Layout in_words(Layout cells) {
  const std::size_t words = cells.stride / cells_per_word;
  return {static_cast<int>(words), cells.height, words};
}

__device__ Word next_word(const Tile<Word>& tile, int row, int column) {
  // TODO 4a (7 lines): the next state of all four cells of tile[row][column], with no loop.
  return 0;
}

// The bytes of word x that are on the board. The rest are padding, and must never come alive.
__device__ Word on_board_mask(int x, int width) {
  const int padding = max((x + 1) * cells_per_word - width, 0);
  return ~Word{0} >> 8 * padding;
}

__global__ void word_kernel(const Word* current, Word* next, Layout cells) {
  __shared__ Tile<Word> tile;
  const Layout words = in_words(cells);
  const int left = blockIdx.x * tile_width;
  const int top = blockIdx.y * tile_height;
  load_tile(tile, current, words, left, top);

  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  if (x >= words.width || y >= words.height) return;
  next[words.index(x, y)] =
      next_word(tile, threadIdx.y + 1, threadIdx.x + 1) & on_board_mask(x, cells.width);
}

int divide_rounding_up(int count, int group_size) { return (count + group_size - 1) / group_size; }

// Each row is padded to whole words, so that every word is aligned.
Layout padded_layout(int width, int height) {
  const std::size_t words = divide_rounding_up(width, cells_per_word);
  return {width, height, words * cells_per_word};
}

dim3 tiles_over(Layout layout) {
  return dim3(divide_rounding_up(layout.width, tile_width),
              divide_rounding_up(layout.height, tile_height));
}

class TiledLife : public life::HostSimulation {
 public:
  explicit TiledLife(const life::Config& config)
      : layout_(padded_layout(config.width, config.height)),
        board_(allocate_on_host(layout_.size())),
        current_(allocate_on_device(layout_.size())),
        next_(allocate_on_device(layout_.size())) {}

  Cell* row(int y) override { return board_.get() + layout_.index(0, y); }

  void step() override {
    const std::size_t bytes = layout_.size() * sizeof(Cell);
    CUDA_CHECK(cudaMemcpy(current_.get(), board_.get(), bytes, cudaMemcpyHostToDevice));

    const dim3 block(tile_width, tile_height);
    if (use_words) {
      word_kernel<<<tiles_over(in_words(layout_)), block>>>(
          reinterpret_cast<const Word*>(current_.get()), reinterpret_cast<Word*>(next_.get()),
          layout_);
    } else {
      cell_kernel<<<tiles_over(layout_), block>>>(current_.get(), next_.get(), layout_);
    }
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(board_.get(), next_.get(), bytes, cudaMemcpyDeviceToHost));
  }

 private:
  Layout layout_;
  HostCells board_;
  DeviceCells current_;
  DeviceCells next_;
};

std::unique_ptr<life::Simulation> make_simulation(const life::Config& config) {
  return std::make_unique<TiledLife>(config);
}
