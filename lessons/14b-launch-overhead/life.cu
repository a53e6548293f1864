// Lesson 14b: launches cost time. Your work starts at "Launching", near the end.
#include <cooperative_groups.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <type_traits>
#include <vector>

#include "cuda/check.cuh"
#include "life/board.hpp"
#include "life/lesson.hpp"

// ---- Quads, and the rule: both are lesson 14's ----

using Word = std::uint32_t;
constexpr int cells_per_word = 32;
constexpr int words_per_quad = 4;
constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFF;

// 128 cells of a row. Once it is dealt, bit i of word k is column 4 * i + k.
struct alignas(16) Quad {
  Word word[words_per_quad];
};

// Any function of three bits, 32 times over. To get its table, apply it to these three bytes.
constexpr int a_bits = 0xF0;
constexpr int b_bits = 0xCC;
constexpr int c_bits = 0xAA;
constexpr int parity = a_bits ^ b_bits ^ c_bits;
constexpr int majority = (a_bits & b_bits) | (a_bits & c_bits) | (b_bits & c_bits);

template <int table>
__device__ Word gate(Word a, Word b, Word c) {
  Word result;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(table));
  return result;
}

// a + b, on the multiplier's pipeline. gridDim.y is a 1 that the compiler cannot see.
__device__ Word add_on_multiplier(Word a, Word b) { return a * gridDim.y + b; }

// Each cell of a quad, added to its left and right neighbours.
struct RowSum {
  Quad ones;
  Quad twos;
};

// All 32 lanes must call it. At a tile's sides, what comes in is junk.
__device__ RowSum sum_across(const Quad& row) {
  const Word* own = row.word;
  const Word left = __funnelshift_l(__shfl_up_sync(whole_warp, own[3], 1), own[3], 1);
  const Word right = __funnelshift_r(own[0], __shfl_down_sync(whole_warp, own[0], 1), 1);
  const Word column[] = {left, own[0], own[1], own[2], own[3], right};
  RowSum sum;
#pragma unroll
  for (int k = 0; k < words_per_quad; ++k) {
    const Word common = add_on_multiplier(column[k / 2 * 2 + 1], column[k / 2 * 2 + 2]);
    const Word total = add_on_multiplier(column[k % 2 == 0 ? k : k + 2], common);
    sum.twos.word[k] = gate<majority>(column[k], column[k + 1], column[k + 2]);
    sum.ones.word[k] = total - 2 * sum.twos.word[k];
  }
  return sum;
}

struct PairSum {
  Word ones;
  Word twos;
  Word fours;
};

__device__ PairSum add_pair(const RowSum& upper, const RowSum& lower, int k) {
  const Word carry = upper.ones.word[k] & lower.ones.word[k];
  return {add_on_multiplier(upper.ones.word[k], lower.ones.word[k]) - 2 * carry,
          gate<parity>(upper.twos.word[k], lower.twos.word[k], carry),
          gate<majority>(upper.twos.word[k], lower.twos.word[k], carry)};
}

// Replaces word k of a row by its next generation.
__device__ void advance_word(Quad& row, PairSum pair, const RowSum& third, int k) {
  const Word alive = row.word[k];
  constexpr int a = a_bits;
  constexpr int b = b_bits;
  constexpr int c = c_bits;
  const Word ones_fit_a = gate<(a ^ b) | (a & b & c)>(pair.ones, third.ones.word[k], alive);
  const Word rest_is_2_6_or_8 = gate<(a ^ b) | (a & c)>(pair.twos, third.twos.word[k], pair.fours);
  const Word fours_or_alive = gate<(a & b) | (~a & c)>(ones_fit_a, pair.fours, alive);
  row.word[k] = gate<(a & b & ~c) | (~a & ~b & c)>(ones_fit_a, rest_is_2_6_or_8, fours_or_alive);
}

// Cuts both words into groups of `bits`, and swaps the odd groups of `low` for the even of `high`.
template <int bits>
__device__ void trade_groups(Word& low, Word& high) {
  const Word a = low;
  const Word b = high;
  if constexpr (bits >= 8) {  // Whole bytes move in one instruction.
    low = __byte_perm(a, b, bits == 8 ? 0x6240 : 0x5410);
    high = __byte_perm(a, b, bits == 8 ? 0x7351 : 0x7632);
  } else {
    constexpr Word even_groups = 0xFFFFFFFF / ((1U << bits) + 1);
    constexpr int a_where_c = (a_bits & c_bits) | (b_bits & ~c_bits);
    low = gate<a_where_c>(a, b << bits, even_groups);
    high = gate<a_where_c>(a >> bits, b, even_groups);
  }
}

// A cell's place in a quad has seven binary digits: two for its word and five for its bit. This
// swaps the digit of the bit that is worth `bits` for the digit of the word that is worth `words`.
template <int bits, int words>
__device__ void swap_digits(Quad& quad) {
  trade_groups<bits>(quad.word[0], quad.word[words]);
  trade_groups<bits>(quad.word[3 - words], quad.word[3]);
}

// Dealing turns the seven digits round by two places.
__device__ Quad dealt(Quad quad) {
  swap_digits<16, 2>(quad);
  swap_digits<4, 2>(quad);
  swap_digits<1, 2>(quad);
  swap_digits<8, 1>(quad);
  swap_digits<2, 1>(quad);
  return {{quad.word[0], quad.word[2], quad.word[1], quad.word[3]}};
}

__device__ Quad collected(const Quad& cells) {
  Quad quad{{cells.word[0], cells.word[2], cells.word[1], cells.word[3]}};
  swap_digits<2, 1>(quad);
  swap_digits<8, 1>(quad);
  swap_digits<1, 2>(quad);
  swap_digits<4, 2>(quad);
  swap_digits<16, 2>(quad);
  return quad;
}

// ---- A tile in a block's registers ----

// On every side of a tile, in cells. It lasts for as many generations.
constexpr int halo = cells_per_word;
constexpr int most_threads = 384;

// In memory the cells are not dealt. Each column of tiles is an array of its own, as wide as a
// tile, so that a thread can store whole quads. The first and the last word of its rows are halo,
// which is never loaded again. After the board's rows comes one more, which stays 0.
struct Layout {
  int width;
  int height;
  bool wraps;
  int words;  // In a row of the board.
  int pitch;  // In a row of a tile.
  int columns;
  int tiles;
  std::ptrdiff_t last_two_words[2];  // Where those of the board's first row are.

  __host__ __device__ int inner_words() const { return pitch - 2; }
  __host__ __device__ std::ptrdiff_t start_of(int column) const {
    return std::ptrdiff_t{column} * pitch * (height + 1);
  }
  std::size_t size() const { return start_of(columns); }
  std::ptrdiff_t place_of(int word) const {
    return start_of(word / inner_words()) + 1 + word % inner_words();
  }
  // Where to read row y. Beyond a dead edge lie a dead line and a mirror image, as in lesson 14.
  __device__ std::size_t source_of_row(int y) const {
    const int above = wraps ? y + height : -2 - y;
    const int below = wraps ? y - height : height - (y - height);
    const unsigned source = y < 0 ? above : y < height ? y : below;
    return std::size_t{min(source, static_cast<unsigned>(height))} * static_cast<unsigned>(pitch);
  }
};

// Puts ghost cells beside the board's left and right edges. A strip starts with word x of a row.
template <int rows>
__device__ void add_ghosts(Quad (&strip)[rows], const Word* board, Layout layout, int x, int y) {
  const int last = layout.words - 1 - x;  // Which word of the quad the board ends in.
  if (x >= 0 && (last < -1 || last >= words_per_quad)) return;
  const int overhang = layout.words * cells_per_word - layout.width;
  Word leftmost[rows];
  Word rightmost[rows];
#pragma unroll  // All loads come first, so that they wait together.
  for (int r = 0; r < rows; ++r) {
    const Word* row = board + layout.source_of_row(y + r);
    leftmost[r] = row[1];
    rightmost[r] =
        __funnelshift_l(row[layout.last_two_words[0]], row[layout.last_two_words[1]], overhang);
  }
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    const Word left = layout.wraps ? rightmost[r] : __brev(leftmost[r]) >> 1;
    const Word right = layout.wraps ? leftmost[r] : __brev(rightmost[r]) << 1;
    const Word ending = __funnelshift_r(rightmost[r], right, overhang);
    Word* word = strip[r].word;
    if (x < 0) word[0] = left;
#pragma unroll
    for (int k = 0; k < words_per_quad; ++k) {
      word[k] = k == last + 1 ? right >> overhang : word[k];
      word[k] = k == last ? ending : word[k];
    }
  }
}

// A thread holds a strip: `rows` quads, one above the other, from row y down.
template <int rows>
__device__ void load_strip(Quad (&strip)[rows], const Word* board, Layout layout, int column,
                           int y) {
  const int offset = words_per_quad * static_cast<int>(threadIdx.x);
  const Word* own = board + layout.start_of(column) + offset;
  const Word* first = own;
  const Word* last = own + 3;
  // The halo at each side comes from the next column of tiles.
  if (offset == 0 && column > 0) first = board + layout.start_of(column - 1) + layout.inner_words();
  if (threadIdx.x == blockDim.x - 1 && column + 1 < layout.columns) {
    last = board + layout.start_of(column + 1) + 1;
  }
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    const std::size_t row = layout.source_of_row(y + r);
    strip[r] = Quad{{first[row], own[row + 1], own[row + 2], last[row]}};
  }
  add_ghosts(strip, board, layout, column * layout.inner_words() + offset - 1, y);
#pragma unroll
  for (int r = 0; r < rows; ++r) strip[r] = dealt(strip[r]);
}

// Stores the rows that are neither halo nor ghosts.
template <int rows>
__device__ void store_strip(const Quad (&strip)[rows], Word* board, Layout layout, int column,
                            int y) {
  Quad* own = reinterpret_cast<Quad*>(board + layout.start_of(column)) + threadIdx.x;
  const int first_row = halo - static_cast<int>(threadIdx.y) * rows;
  const int inner_rows = static_cast<int>(blockDim.y) * rows - 2 * halo;
  const int end_row = min(first_row + inner_rows, layout.height - y);
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    const Quad quad = collected(strip[r]);
    if (r >= first_row && r < end_row) own[std::ptrdiff_t{y + r} * blockDim.x] = quad;
  }
}

// A RowSum from each thread. As two arrays, it has no bank conflicts.
struct Seam {
  Quad ones[most_threads];
  Quad twos[most_threads];

  __device__ RowSum get(unsigned thread) const { return {ones[thread], twos[thread]}; }
  __device__ void put(unsigned thread, const RowSum& sum) {
    ones[thread] = sum.ones;
    twos[thread] = sum.twos;
  }
};

// One generation. Neighbours across come by shuffles, and those up and down through the seams.
template <int rows>
__device__ void step(Quad (&strip)[rows], Seam& tops, Seam& bottoms) {
  const unsigned me = threadIdx.y * blockDim.x + threadIdx.x;
  const RowSum bottom = sum_across(strip[rows - 1]);
  RowSum first{};
  RowSum second = sum_across(strip[0]);
  tops.put(me, second);
  bottoms.put(me, bottom);

  // The top and bottom rows wait until last, so that the seams travel while the others are done.
  PairSum top_pair[words_per_quad];
  RowSum above{};
#pragma unroll
  for (int r = 0; r < rows; r += 2) {
    const RowSum third = r + 2 == rows ? bottom : sum_across(strip[r + 1]);
    RowSum fourth;
    if (r + 2 < rows) {
      fourth = sum_across(strip[r + 2]);
    } else {
      __syncthreads();
      above = bottoms.get(threadIdx.y == 0 ? me : me - blockDim.x);
      fourth = tops.get(threadIdx.y == blockDim.y - 1 ? me : me + blockDim.x);
    }
#pragma unroll
    for (int k = 0; k < words_per_quad; ++k) {
      const PairSum pair = add_pair(second, third, k);
      if (r == 0) top_pair[k] = pair;
      if (r > 0) advance_word(strip[r], pair, first, k);
      advance_word(strip[r + 1], pair, fourth, k);
    }
    first = third;
    second = fourth;
  }
#pragma unroll
  for (int k = 0; k < words_per_quad; ++k) advance_word(strip[0], top_pair[k], above, k);
}

// One round of one tile: load, run the generations, store. The whole block must call it.
template <int rows>
__device__ void advance_tile(const Word* current, Word* next, Layout layout, int tile,
                             int generations) {
  // With two sets in turn, a generation needs only one barrier.
  __shared__ Seam tops[2];
  __shared__ Seam bottoms[2];
  const int column = tile % layout.columns;
  const int y = static_cast<int>(tile / layout.columns * (rows * blockDim.y - 2 * halo) +
                                 rows * threadIdx.y - halo);
  Quad strip[rows];
  load_strip(strip, current, layout, column, y);
#pragma unroll 1
  for (; generations > 1; generations -= 2) {
    step(strip, tops[0], bottoms[0]);
    step(strip, tops[1], bottoms[1]);
  }
  if (generations == 1) step(strip, tops[0], bottoms[0]);
  store_strip(strip, next, layout, column, y);
  __syncthreads();  // The block may go on to another tile, with the same seams.
}

// ---- The tiles' shape ----

struct Shape {
  int threads_across;  // A power of two, so that a row of the tile is within one warp.
  int threads_down;
  int rows;  // For each thread.
};

int divide_rounding_up(int count, int group_size) { return (count - 1) / group_size + 1; }

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

Layout layout_for(const life::Config& config, Shape shape) {
  const int words = divide_rounding_up(config.width, cells_per_word);
  const int pitch = words_per_quad * shape.threads_across;
  const int across = divide_rounding_up(words, pitch - 2);
  const int down = divide_rounding_up(config.height, shape.threads_down * shape.rows - 2 * halo);
  const bool wraps = config.edges == life::Edges::wrap;
  Layout layout{config.width, config.height, wraps, words, pitch, across, across * down, {}};
  layout.last_two_words[0] = layout.place_of(std::max(words - 2, 0));
  layout.last_two_words[1] = layout.place_of(words - 1);
  return layout;
}

// A model of one generation, fitted to an H100. The warps queue at the barrier, each walks down its
// rows, and each of an SM's four schedulers issues for its share of them.
int cycles_for_a_tile(int warps, int rows) {
  constexpr int per_warp = 25;
  constexpr int latency_per_row = 50;
  constexpr int issue_per_row = 55;
  return per_warp * warps + rows * (latency_per_row + issue_per_row * divide_rounding_up(warps, 4));
}

// Small tiles are mostly halo, and large ones leave SMs idle. This tries every shape in the model.
Shape best_shape(const life::Config& config) {
  const int sm_count = device_attribute(cudaDevAttrMultiProcessorCount);
  Shape best{};
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (const int rows : {2, 4, 6, 8, 10, 14}) {
    for (int across = warp_size / 2; across >= 1; across /= 2) {
      for (int warps = 1; warps <= most_threads / warp_size; ++warps) {
        const Shape shape{across, warps * warp_size / across, rows};
        if (shape.threads_down * rows <= 2 * halo) continue;
        const std::int64_t waves = divide_rounding_up(layout_for(config, shape).tiles, sm_count);
        const std::int64_t cycles = waves * cycles_for_a_tile(warps, rows);
        if (cycles < least) best = shape;
        least = std::min(least, cycles);
      }
    }
  }
  return best;
}

// ---- Launching ----

// One round, with a block for each tile.
template <int rows>
__global__ void __launch_bounds__(most_threads)
    round_kernel(const Word* current, Word* next, Layout layout, int generations) {
  advance_tile<rows>(current, next, layout, static_cast<int>(blockIdx.x), generations);
}

// TODO 2a (about 15 lines): a persistent kernel, which runs every round of a call. There may be
// more tiles than blocks.

struct Release {
  void operator()(Word* words) const { cudaFree(words); }
  void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
  void operator()(cudaGraph_t graph) const { cudaGraphDestroy(graph); }
  void operator()(cudaGraphExec_t graph) const { cudaGraphExecDestroy(graph); }
};

// CUDA's handles are pointers, so a unique_ptr can own one: Owned<cudaGraph_t> graph(handle).
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

Owned<cudaStream_t> create_stream() {
  cudaStream_t stream = nullptr;
  CUDA_CHECK(cudaStreamCreate(&stream));
  return Owned<cudaStream_t>(stream);
}

Owned<Word*> allocate_board(Layout layout) {
  const std::size_t bytes = sizeof(Word) * layout.size();
  Word* words = nullptr;
  CUDA_CHECK(cudaMalloc(&words, bytes));
  Owned<Word*> board(words);
  CUDA_CHECK(cudaMemset(words, 0, bytes));
  return board;
}

template <int rows>
class TiledLife : public life::Simulation {
 public:
  TiledLife(const life::Config& config, Shape shape)
      : layout_(layout_for(config, shape)), block_(shape.threads_across, shape.threads_down) {}

  void load(const life::Board& board) override {
    std::vector<Word> columns(layout_.size());
    for_each_piece(board, [&](std::size_t in_board, std::size_t in_columns, std::size_t bytes) {
      std::memcpy(&columns[in_columns], reinterpret_cast<const Word*>(board.row(0)) + in_board,
                  bytes);
    });
    CUDA_CHECK(cudaMemcpy(current(), columns.data(), sizeof(Word) * columns.size(),
                          cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaDeviceSynchronize());
  }

  void store(life::Board& board) override {
    std::vector<Word> columns(layout_.size());
    CUDA_CHECK(cudaMemcpy(columns.data(), current(), sizeof(Word) * columns.size(),
                          cudaMemcpyDeviceToHost));
    for_each_piece(board, [&](std::size_t in_board, std::size_t in_columns, std::size_t bytes) {
      std::memcpy(reinterpret_cast<Word*>(board.row(0)) + in_board, &columns[in_columns], bytes);
    });
    board.clear_padding();
  }

  void advance(int generations) override {
    // TODO 1b (about 5 lines): replay your graph for as many of the generations as it can take.
    // TODO 2c (1 to 4 lines): where the device can launch cooperatively, let your persistent kernel
    // run all the generations that are left.
    for (; generations > 0; generations -= per_round_) {
      launch_round(std::min(generations, per_round_));
    }
    CUDA_CHECK(cudaStreamSynchronize(stream_.get()));
  }

 private:
  // A piece is the part of a row that lies in one column of tiles. Its places count words.
  template <typename Copy>
  void for_each_piece(const life::Board& board, const Copy& copy) const {
    const std::size_t board_pitch =
        board.words_per_row() * sizeof(life::Board::Word) / sizeof(Word);
    for (int x = 0; x < layout_.words; x += layout_.inner_words()) {
      const std::size_t start = layout_.place_of(x);
      const std::size_t bytes = sizeof(Word) * std::min(layout_.inner_words(), layout_.words - x);
      for (std::size_t y = 0; y < static_cast<std::size_t>(layout_.height); ++y) {
        copy(y * board_pitch + x, start + y * layout_.pitch, bytes);
      }
    }
  }

  Word* current() const { return boards_[front_].get(); }
  Word* next() const { return boards_[1 - front_].get(); }

  void launch_round(int generations) {
    round_kernel<rows>
        <<<layout_.tiles, block_, 0, stream_.get()>>>(current(), next(), layout_, generations);
    CUDA_CHECK(cudaGetLastError());
    front_ = 1 - front_;
  }

  Layout layout_;
  dim3 block_;
  // Ghosts are copies of the board's cells, so a tiny board has short rounds.
  int per_round_ = std::min({halo, layout_.width, layout_.height});
  Owned<cudaStream_t> stream_ = create_stream();
  Owned<Word*> boards_[2] = {allocate_board(layout_), allocate_board(layout_)};
  int front_ = 0;  // Which of them is the current generation.

  // TODO 1a (about 15 lines): capture several rounds as a graph, and keep it for later calls.

  // TODO 2b (about 20 lines): launch the persistent kernel, with no more blocks than can be
  // resident at once.
};

// A strip can live in registers only if its size is known to the compiler.
std::unique_ptr<life::Simulation> make_simulation(const life::Config& config) {
  const Shape shape = best_shape(config);
  switch (shape.rows) {
    case 2: return std::make_unique<TiledLife<2>>(config, shape);
    case 4: return std::make_unique<TiledLife<4>>(config, shape);
    case 6: return std::make_unique<TiledLife<6>>(config, shape);
    case 8: return std::make_unique<TiledLife<8>>(config, shape);
    case 10: return std::make_unique<TiledLife<10>>(config, shape);
    default: return std::make_unique<TiledLife<14>>(config, shape);
  }
}
