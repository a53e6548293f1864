// Lesson 14c: Life on a torus, with a strip of rows for each rank.
// Usage: main WIDTH HEIGHT GENERATIONS [SEED]. It prints a small board as a .cells file, and
// times a large one.
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "cuda/check.cuh"

using Cell = std::uint8_t;

struct Rows {
  int first;
  int count;
};

// The rows of the board that a rank owns. There are at least as many rows as ranks.
Rows rows_of(int rank, int ranks, int height) {
  // TODO 2 (about 3 lines): this drops the rows that are left over. Share those out too.
  // STARTER: return {rank * (height / ranks), height / ranks};
  // BEGIN SOLUTION
  const int share = height / ranks;
  const int left_over = height % ranks;  // The first ranks take one of these each.
  return {rank * share + std::min(rank, left_over), share + (rank < left_over ? 1 : 0)};
  // END SOLUTION
}

// Computes some rows of a strip. The rows above and below them must be there to read.
__global__ void step_kernel(const Cell* current, Cell* next, int width, Rows rows) {
  const int x = static_cast<int>(blockIdx.y * blockDim.x + threadIdx.x);
  if (x >= width) return;
  const std::size_t start = std::size_t{rows.first + blockIdx.x} * width;
  const Cell* middle = current + start;
  const int left = x == 0 ? width - 1 : x - 1;
  const int right = x == width - 1 ? 0 : x + 1;
  int block = 0;  // The live cells of 3 x 3.
  for (std::ptrdiff_t dy = -1; dy <= 1; ++dy) {
    const Cell* row = middle + dy * width;
    block += row[left] + row[x] + row[right];
  }
  next[start + x] = block == 3 || (block == 4 && middle[x] == 1) ? 1 : 0;
}

struct DeviceFree {
  void operator()(Cell* cells) const { cudaFree(cells); }
};
struct PinnedFree {
  void operator()(Cell* cells) const { cudaFreeHost(cells); }
};
struct StreamDestroy {
  void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
};
using DeviceCells = std::unique_ptr<Cell[], DeviceFree>;
using PinnedCells = std::unique_ptr<Cell[], PinnedFree>;
using Stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, StreamDestroy>;

DeviceCells allocate_on_device(std::size_t count) {
  Cell* cells = nullptr;
  CUDA_CHECK(cudaMalloc(&cells, count));
  return DeviceCells(cells);
}

PinnedCells allocate_pinned(std::size_t count) {
  Cell* cells = nullptr;
  CUDA_CHECK(cudaMallocHost(&cells, count));
  return PinnedCells(cells);
}

// Where two streams have blocks waiting, the urgent one's go first.
Stream create_stream(bool is_urgent) {
  int lowest = 0;
  int highest = 0;
  CUDA_CHECK(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  cudaStream_t stream = nullptr;
  CUDA_CHECK(
      cudaStreamCreateWithPriority(&stream, cudaStreamDefault, is_urgent ? highest : lowest));
  return Stream(stream);
}

// One rank's rows, on its GPU. They are numbered from 1 to rows_. Row 0 is the top halo, and row
// rows_ + 1 the bottom halo.
class Strip {
 public:
  Strip(int width, int rows, int rank, int ranks)
      : width_(width),
        rows_(rows),
        above_((rank + ranks - 1) % ranks),
        below_((rank + 1) % ranks) {}

  void load(const std::vector<Cell>& cells) {
    CUDA_CHECK(cudaMemcpy(row(1), cells.data(), cells.size(), cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaDeviceSynchronize());
  }

  void store(std::vector<Cell>& cells) const {
    CUDA_CHECK(cudaMemcpy(cells.data(), row(1), cells.size(), cudaMemcpyDeviceToHost));
  }

  void step() {
    // TODO 3 (about 4 lines): let the GPU compute the interior while the halos travel.
    // STARTER: trade_halos();
    // STARTER: launch({1, rows_}, edge_stream_.get());
    // BEGIN SOLUTION
    launch({2, rows_ - 2}, interior_stream_.get());
    trade_halos();
    // In the halos' stream, these wait for the uploads with no help from the host.
    launch({1, 1}, edge_stream_.get());
    if (rows_ > 1) launch({rows_, 1}, edge_stream_.get());
    // END SOLUTION
    CUDA_CHECK(cudaDeviceSynchronize());
    std::swap(current_, next_);
  }

 private:
  Cell* row(int y) const { return current_.get() + static_cast<std::size_t>(y) * width_; }

  void launch(Rows rows, cudaStream_t stream) {
    constexpr int block_size = 256;
    if (rows.count <= 0) return;
    const dim3 grid(rows.count, (width_ + block_size - 1) / block_size);
    step_kernel<<<grid, block_size, 0, stream>>>(current_.get(), next_.get(), width_, rows);
    CUDA_CHECK(cudaGetLastError());
  }

  // Fills both halos of the current board. It may return with their uploads still in edge_stream_.
  void trade_halos() {
    // TODO 1 (about 15 lines): download the first and the last row, trade them with the ranks
    // above_ and below_, and upload what arrives. The four pinned rows are there for that.
    // BEGIN SOLUTION
    cudaStream_t stream = edge_stream_.get();
    CUDA_CHECK(cudaMemcpyAsync(first_row_.get(), row(1), width_, cudaMemcpyDeviceToHost, stream));
    CUDA_CHECK(
        cudaMemcpyAsync(last_row_.get(), row(rows_), width_, cudaMemcpyDeviceToHost, stream));
    CUDA_CHECK(cudaStreamSynchronize(stream));  // MPI knows nothing of streams.

    // A tag names the way that a row travels, since above_ and below_ may be the same rank.
    constexpr int upwards = 0;
    constexpr int downwards = 1;
    MPI_Request requests[4];
    MPI_Irecv(top_halo_.get(), width_, MPI_BYTE, above_, downwards, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(bottom_halo_.get(), width_, MPI_BYTE, below_, upwards, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(first_row_.get(), width_, MPI_BYTE, above_, upwards, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(last_row_.get(), width_, MPI_BYTE, below_, downwards, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);

    CUDA_CHECK(cudaMemcpyAsync(row(0), top_halo_.get(), width_, cudaMemcpyHostToDevice, stream));
    CUDA_CHECK(cudaMemcpyAsync(row(rows_ + 1), bottom_halo_.get(), width_, cudaMemcpyHostToDevice,
                               stream));
    // END SOLUTION
  }

  int width_;
  int rows_;
  int above_;  // The neighbours' ranks.
  int below_;
  DeviceCells current_ = allocate_on_device(width_ * (rows_ + std::size_t{2}));
  DeviceCells next_ = allocate_on_device(width_ * (rows_ + std::size_t{2}));
  PinnedCells first_row_ = allocate_pinned(width_);
  PinnedCells last_row_ = allocate_pinned(width_);
  PinnedCells top_halo_ = allocate_pinned(width_);
  PinnedCells bottom_halo_ = allocate_pinned(width_);
  Stream edge_stream_ = create_stream(true);
  Stream interior_stream_ = create_stream(false);
};

// ---- The rest needs no change ----

// A cell depends only on its place and the seed, so each rank can make its own rows.
std::vector<Cell> soup(int width, Rows rows, std::uint64_t seed) {
  std::vector<Cell> cells(static_cast<std::size_t>(width) * rows.count);
  for (std::size_t y = 0; y < static_cast<std::size_t>(rows.count); ++y) {
    for (int x = 0; x < width; ++x) {
      const std::uint64_t bits = (((rows.first + y) << 32) + x + seed) * 0x9E3779B97F4A7C15;
      cells[y * width + x] = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9 >> 63;
    }
  }
  return cells;
}

// The ranks on one machine take its GPUs in turn.
void choose_gpu() {
  MPI_Comm machine = MPI_COMM_NULL;
  int turn = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &turn);
  MPI_Comm_free(&machine);
  int gpus = 0;
  CUDA_CHECK(cudaGetDeviceCount(&gpus));
  CUDA_CHECK(cudaSetDevice(turn % gpus));
}

// Every rank calls it, and rank 0 prints.
void print_board(const std::vector<Cell>& own, int width, int height, int rank, int ranks) {
  std::vector<int> counts(ranks);
  std::vector<int> starts(ranks);
  for (int other = 0; other < ranks; ++other) {
    counts[other] = rows_of(other, ranks, height).count * width;
    starts[other] = rows_of(other, ranks, height).first * width;
  }
  std::vector<Cell> board(rank == 0 ? width * height : 0);
  MPI_Gatherv(own.data(), counts[rank], MPI_BYTE, board.data(), counts.data(), starts.data(),
              MPI_BYTE, 0, MPI_COMM_WORLD);
  for (std::size_t i = 0; i < board.size(); ++i) {
    std::printf("%c%s", board[i] == 1 ? 'O' : '.', (i + 1) % width == 0 ? "\n" : "");
  }
}

void play(int width, int height, int generations, std::uint64_t seed, int rank, int ranks) {
  choose_gpu();
  const Rows rows = rows_of(rank, ranks, height);
  std::vector<Cell> cells = soup(width, rows, seed);
  Strip strip(width, rows.count, rank, ranks);
  strip.load(cells);

  double started = 0;
  for (int generation = 0; generation < generations; ++generation) {
    strip.step();
    if (generation == 0) started = MPI_Wtime();  // The first also loads the kernel, and connects.
  }
  const double seconds = MPI_Wtime() - started;
  strip.store(cells);

  const long long own_population = std::count(cells.begin(), cells.end(), 1);
  long long population = 0;
  MPI_Reduce(&own_population, &population, 1, MPI_LONG_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
  const bool is_small = width <= 1000 && height <= 1000;
  if (is_small) print_board(cells, width, height, rank, ranks);
  if (rank != 0) return;
  std::printf("!generation %d population %lld\n", generations, population);
  if (is_small || generations < 2) return;
  std::printf("!%.4f ms per generation\n", 1e3 * seconds / (generations - 1));
}

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto number = [&](int i, int usual) { return i < count ? std::atoi(arguments[i]) : usual; };
  const int width = number(1, 64);
  const int height = number(2, 24);
  const bool is_possible = width >= 1 && height >= ranks;
  if (is_possible) {
    play(width, height, number(3, 10), number(4, 1), rank, ranks);
  } else if (rank == 0) {
    std::fprintf(stderr, "The board needs a column, and a row for each rank.\n");
  }
  MPI_Finalize();
  return is_possible ? 0 : 1;
}
