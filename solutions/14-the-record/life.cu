// Lesson 14: as fast as it will go. Any part of this file may be replaced.
#include <algorithm>
#include <cstdint>
#include <utility>

#include "cuda/check.cuh"
#include "life/board.hpp"
#include "life/lesson.hpp"
// BEGIN SOLUTION
#include "life/row_access.hpp"
// END SOLUTION

// ---- The board in device memory ----

using Word = std::uint32_t;

// 64 cells side by side, as a life::Board holds them: the lowest bit is the leftmost.
using Run = life::Board::Word;
constexpr int cells_per_run = life::Board::cells_per_word;

// 128 cells, dealt out to four words like cards: bit i of word k is column 4 * i + k. So the
// neighbours of a word's cells are in the words beside it, and most need no shift.
constexpr int words_per_quad = 4;
constexpr int runs_per_quad = 2;
struct alignas(16) Quad {
  Word word[words_per_quad];
};

// Ghost cells surround the board: one run at each side, and `margin` rows above and below. Kernels
// compute them like any others, and know nothing of edges. What lies beyond them is junk, which
// spoils one more ring in each generation. So they last for `margin` generations.
struct Layout {
  int width;  // Of the board, in cells.
  int height;
  int margin;
  int pitch;  // Quads in a row.

  // Rows of junk above the ghost rows, which a kernel may read. At least as many lie below.
  static constexpr int spare_rows = 8;

  __host__ __device__ int runs() const { return (width + cells_per_run - 1) / cells_per_run; }
  __host__ __device__ int rows_with_ghosts() const { return height + 2 * margin; }
  // Where row y of the board starts. Ghost rows above it have a negative y.
  __host__ __device__ std::size_t row(int y) const {
    return static_cast<std::size_t>(spare_rows + margin + y) * pitch;
  }
};

Layout layout_for(int width, int height) {
  // A deep margin is refilled less often, but is more to compute.
  const int wanted_margin = height >= 2048 ? cells_per_run : 16;
  const int runs_with_ghosts = static_cast<int>(life::Board::words_for(width)) + 2;
  // Ghosts are copies of the board's cells, so the board must be as deep as they are.
  return {width, height, std::min({wanted_margin, width, height}),
          (runs_with_ghosts + runs_per_quad - 1) / runs_per_quad};
}

// Moves bit 4 * i to bit i, for i from 0 to 15.
__device__ Word gather_every_fourth(Run bits) {
  bits &= 0x1111111111111111;
  bits = (bits | bits >> 3) & 0x0303030303030303;
  bits = (bits | bits >> 6) & 0x000F000F000F000F;
  bits = (bits | bits >> 12) & 0x000000FF000000FF;
  return (bits | bits >> 24) & 0xFFFF;
}

// Moves bit i to bit 4 * i, for i from 0 to 15.
__device__ Run spread_to_every_fourth(Run bits) {
  bits &= 0xFFFF;
  bits = (bits | bits << 24) & 0x000000FF000000FF;
  bits = (bits | bits << 12) & 0x000F000F000F000F;
  bits = (bits | bits << 6) & 0x0303030303030303;
  return (bits | bits << 3) & 0x1111111111111111;
}

// Run 0 of a row is ghosts, and the board starts with run 1. A run is half of each word of a quad.
__device__ Run read_run(const Quad* row, int index) {
  const Quad quad = row[index / runs_per_quad];
  const int half = index % runs_per_quad * 16;
  Run run = 0;
  for (int k = 0; k < words_per_quad; ++k) run |= spread_to_every_fourth(quad.word[k] >> half) << k;
  return run;
}

__device__ void write_run(Quad* row, int index, Run run) {
  Quad quad = row[index / runs_per_quad];
  const int half = index % runs_per_quad * 16;
  for (int k = 0; k < words_per_quad; ++k) {
    quad.word[k] = (quad.word[k] & ~(0xFFFFU << half)) | gather_every_fourth(run >> k) << half;
  }
  row[index / runs_per_quad] = quad;
}

__device__ std::size_t thread_number() {
  return static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

// A thread for each quad, since two threads must not write halves of the same word.
__global__ void deal_kernel(const Run* board, Quad* quads, Layout layout) {
  const std::size_t y = thread_number() / layout.pitch;
  if (y >= static_cast<std::size_t>(layout.height)) return;
  const int first = static_cast<int>(thread_number() % layout.pitch) * runs_per_quad;
  for (int index = max(first, 1); index < first + runs_per_quad; ++index) {
    if (index > layout.runs()) break;
    write_run(quads + layout.row(static_cast<int>(y)), index, board[y * layout.runs() + index - 1]);
  }
}

// A thread for each run of the board.
__global__ void collect_kernel(const Quad* quads, Run* board, Layout layout) {
  const std::size_t y = thread_number() / layout.runs();
  if (y >= static_cast<std::size_t>(layout.height)) return;
  const int x = static_cast<int>(thread_number() % layout.runs());
  const int ghosts = max((x + 1) * cells_per_run - layout.width, 0);
  const Run run = read_run(quads + layout.row(static_cast<int>(y)), x + 1);
  board[thread_number()] = run & ~Run{0} >> ghosts;
}

// ---- Edges ----
//
// On a torus the ghosts are the opposite edge. At a dead edge they are one dead line, and then the
// board's mirror image. A cell on that line sees each live neighbour twice. It never counts three,
// so it stays dead by the rule itself.

// A thread for each row of the board.
__global__ void ghost_columns_kernel(Quad* quads, Layout layout, life::Edges edges) {
  if (thread_number() >= static_cast<std::size_t>(layout.height)) return;
  Quad* row = quads + layout.row(static_cast<int>(thread_number()));
  const int end = layout.runs();                            // The run in which the board ends,
  const int overhang = end * cells_per_run - layout.width;  // and how much of it is ghosts.

  // Two shifts, because a single one by 64 is undefined.
  const Run leftmost = read_run(row, 1);
  const Run rightmost =
      read_run(row, end) << overhang | read_run(row, end - 1) >> 1 >> (63 - overhang);
  const bool wraps = edges == life::Edges::wrap;
  const Run left_ghosts = wraps ? rightmost : __brevll(leftmost) >> 1;
  const Run right_ghosts = wraps ? leftmost : __brevll(rightmost) << 1;

  write_run(row, 0, left_ghosts);
  write_run(row, end, rightmost >> overhang | right_ghosts << 1 << (63 - overhang));
  write_run(row, end + 1, right_ghosts >> overhang);
}

// A thread for each quad of the ghost rows on one side. The ghost columns, filled before, give the
// corners.
__global__ void ghost_rows_kernel(Quad* quads, Layout layout, life::Edges edges) {
  const int depth = static_cast<int>(thread_number() / layout.pitch);
  if (depth >= layout.margin) return;
  Quad* column = quads + thread_number() % layout.pitch;
  Quad above{};
  Quad below{};
  if (edges == life::Edges::wrap) {
    above = column[layout.row(layout.height - 1 - depth)];
    below = column[layout.row(depth)];
  } else if (depth > 0) {
    above = column[layout.row(depth - 1)];
    below = column[layout.row(layout.height - depth)];
  }
  column[layout.row(-1 - depth)] = above;
  column[layout.row(layout.height + depth)] = below;
}

// ---- One generation a launch ----

// 32 numbers from 0 to 3. Bit i of the two words is the two binary digits of number i.
struct Sum {
  Word ones;
  Word twos;
};

__device__ Sum add(Word a, Word b, Word c) { return {a ^ b ^ c, (a & b) | (a & c) | (b & c)}; }

// Adds the cells of word k to their left and right neighbours.
__device__ Sum sum_across(const Quad* quad, int k) {
  const Word* word = quad->word;
  const Word left = k > 0 ? word[k - 1] : __funnelshift_l(quad[-1].word[3], word[3], 1);
  const Word right = k < 3 ? word[k + 1] : __funnelshift_r(word[0], quad[1].word[0], 1);
  return add(left, word[k], right);
}

// Lesson 12's rule, with a thread for each quad.
__global__ void step_kernel(const Quad* current, Quad* next, Layout layout) {
  const std::size_t here = layout.row(-layout.margin) + thread_number();
  if (here >= layout.row(layout.height + layout.margin)) return;
  Quad result;
#pragma unroll
  for (int k = 0; k < words_per_quad; ++k) {
    const Sum above = sum_across(current + here - layout.pitch, k);
    const Sum middle = sum_across(current + here, k);
    const Sum below = sum_across(current + here + layout.pitch, k);
    const Sum low = add(above.ones, middle.ones, below.ones);
    const Sum high = add(above.twos, middle.twos, below.twos);
    const Word twos = low.twos ^ high.ones;
    const Word fours = high.twos ^ (low.twos & high.ones);
    const Word alive = current[here].word[k];
    result.word[k] = (low.ones & twos & ~fours) | (~low.ones & ~twos & fours & alive);
  }
  next[here] = result;
}

template <typename Count>
Count divide_rounding_up(Count count, int group_size) {
  return (count + group_size - 1) / group_size;
}

// TODO 1 (about 200 lines): a kernel that runs many generations between a load and a store.
// BEGIN SOLUTION
// ---- The rule in eight gates ----

// Any function of three bits, 32 times over, in one instruction. To get its truth table, apply it
// to these three bytes.
constexpr int a_bits = 0xF0;
constexpr int b_bits = 0xCC;
constexpr int c_bits = 0xAA;

template <int table>
__device__ Word gate(Word a, Word b, Word c) {
#ifdef __CUDA_ARCH__
  Word result;  // Given plain operators, the compiler regroups them into more instructions.
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(table));
  return result;
#else
  return (table & 0x01 ? ~a & ~b & ~c : 0) | (table & 0x02 ? ~a & ~b & c : 0) |
         (table & 0x04 ? ~a & b & ~c : 0) | (table & 0x08 ? ~a & b & c : 0) |
         (table & 0x10 ? a & ~b & ~c : 0) | (table & 0x20 ? a & ~b & c : 0) |
         (table & 0x40 ? a & b & ~c : 0) | (table & 0x80 ? a & b & c : 0);
#endif
}

constexpr int parity = a_bits ^ b_bits ^ c_bits;
constexpr int majority = (a_bits & b_bits) | (a_bits & c_bits) | (b_bits & c_bits);

// This is a + b. An SM runs gates and shifts on one pipeline, which is this kernel's bottleneck,
// and integer multiply-adds (IMAD) on another, which is idle. Written plainly, a sum usually joins
// the gates' queue. Written as a * 1 + b, it has to take the other pipeline. gridDim.y serves as a
// 1 that the compiler cannot see, and so cannot simplify away: every launch here has one dimension.
__device__ Word add_on_multiplier(Word a, Word b) { return a * gridDim.y + b; }

// At each bit, the inputs of an adder come to ones + 2 * twos. So the same holds for whole words
// taken as integers, and the ones follow from their total without a gate.
__device__ Word ones_of(Word total, Word twos) { return total - 2 * twos; }

// 32 numbers from 0 to 6: the sums across two rows, added up. It serves both of them.
struct PairSum {
  Word ones;
  Word twos;
  Word fours;
};

__device__ PairSum add_pair(Sum upper, Sum lower) {
  const Word carry = upper.ones & lower.ones;
  return {ones_of(add_on_multiplier(upper.ones, lower.ones), carry),
          gate<parity>(upper.twos, lower.twos, carry),
          gate<majority>(upper.twos, lower.twos, carry)};
}

// A cell lives if its 3 x 3 block, `pair` plus `third`, holds 3, or holds 4 and the cell is alive.
// Split that total into the two ones digits, and the rest, which is 0, 2, 4, 6 or 8. There are two
// ways to live, and the lesson's page goes through them:
//   A. The rest is 2, and the ones make 1, or make 2 and the cell is alive.
//   B. The rest is 4, the ones make 0, and the cell is alive.
__device__ Word next_word(Word alive, PairSum pair, Sum third) {
  constexpr int a = a_bits;
  constexpr int b = b_bits;
  constexpr int c = c_bits;
  const Word ones_fit_a = gate<(a ^ b) | (a & b & c)>(pair.ones, third.ones, alive);
  const Word rest_is_2_6_or_8 = gate<(a ^ b) | (a & c)>(pair.twos, third.twos, pair.fours);
  // Each way needs one more bit. A must rule out 6 and 8, which have the pair's fours digit, and B
  // needs a live cell. A gate has room for only one of them, so this picks the one that matters.
  const Word fours_or_alive = gate<(a & b) | (~a & c)>(ones_fit_a, pair.fours, alive);
  // B need not rule out a rest of 0: a live cell counts itself, so its total is never 0.
  return gate<(a & b & ~c) | (~a & ~b & c)>(ones_fit_a, rest_is_2_6_or_8, fours_or_alive);
}

// ---- A pipeline of generations ----

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFF;

// A new cell is put one column to the side of the old one. It then depends on lanes to one side
// only, so a warp needs one halo lane and not two. Launches drift right and left in turn.
enum class Drift { right, left };
constexpr int inner_lanes = warp_size - 1;

// What later rows need of a row.
struct Row {
  Word alive[words_per_quad];
  Sum across[words_per_quad];
};

// All 32 lanes must call it.
template <Drift drift>
__device__ Row sum_row(Quad quad) {
  // Six neighbouring columns: the lane's own four, and two that are shifted along by one bit.
  constexpr int own = drift == Drift::right ? 2 : 0;
  Word column[words_per_quad + 2];
#pragma unroll
  for (int k = 0; k < words_per_quad; ++k) column[own + k] = quad.word[k];
#pragma unroll
  for (int k = 0; k < 2; ++k) {
    if constexpr (drift == Drift::right) {
      const Word word = quad.word[2 + k];
      column[k] = __funnelshift_l(__shfl_up_sync(whole_warp, word, 1), word, 1);
    } else {
      const Word word = quad.word[k];
      column[4 + k] = __funnelshift_r(word, __shfl_down_sync(whole_warp, word, 1), 1);
    }
  }

  Row row;
#pragma unroll
  for (int k = 0; k < words_per_quad; ++k) {
    // Words 0 and 1 have two columns in common, and so have words 2 and 3.
    const Word common = add_on_multiplier(column[k / 2 * 2 + 1], column[k / 2 * 2 + 2]);
    const Word total = add_on_multiplier(column[k % 2 == 0 ? k : k + 2], common);
    const Word twos = gate<majority>(column[k], column[k + 1], column[k + 2]);
    row.alive[k] = column[k + 1];
    row.across[k] = {ones_of(total, twos), twos};
  }
  return row;
}

struct TwoRows {
  Quad upper;
  Quad lower;
};

// One generation. It is fed rows from the top down, and remembers the last two.
template <Drift drift>
struct Stage {
  Row first;
  Row second;

  // Replaces rows y and y + 1 by rows y - 1 and y of the next generation.
  __device__ void feed(TwoRows& rows) {
    const Row third = sum_row<drift>(rows.upper);
    const Row fourth = sum_row<drift>(rows.lower);
#pragma unroll
    for (int k = 0; k < words_per_quad; ++k) {
      const PairSum pair = add_pair(second.across[k], third.across[k]);
      rows.upper.word[k] = next_word(second.alive[k], pair, first.across[k]);
      rows.lower.word[k] = next_word(third.alive[k], pair, fourth.across[k]);
    }
    first = third;
    second = fourth;
  }
};

// Asks for memory to be brought into the L2 cache, without waiting for it or using a register.
__device__ void prefetch([[maybe_unused]] const Quad* quad) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(quad));
#endif
}

// A pipeline loads two rows before it needs them, and prefetches the four after those.
constexpr int rows_read_ahead = 6;

// A lane's way down one column of quads, with a stage for each generation. All of it is registers.
template <int generations, Drift drift>
class Pipeline {
 public:
  __device__ Pipeline(const Quad* top, unsigned pitch) : source_(top), pitch_(pitch) {
    prefetch_two_rows(2);
    waiting_ = load();
    stages_[0].feed(waiting_);
  }

  // Takes in two more rows, and returns two that have been through `depth` stages.
  __device__ TwoRows step(int depth) {
    // The first stage runs last, one step ahead. Its load then has the whole step to arrive.
    TwoRows rows = waiting_;
    waiting_ = load();
#pragma unroll
    for (int stage = 1; stage < generations; ++stage) {
      if (stage < depth) stages_[stage].feed(rows);
    }
    stages_[0].feed(waiting_);
    return rows;
  }

 private:
  __device__ TwoRows load() {
    const Quad upper = source_[0];
    const Quad lower = source_[pitch_];
    prefetch_two_rows(4);
    source_ += 2 * pitch_;
    return {upper, lower};
  }

  // Memory moves in sectors of two quads, so the even lanes can take one row and the odd the other.
  __device__ void prefetch_two_rows(unsigned ahead) const {
    prefetch(source_ + (ahead + threadIdx.x % 2) * pitch_);
  }

  const Quad* source_;
  unsigned pitch_;
  Stage<drift> stages_[generations] = {};
  TwoRows waiting_;
};

// The rows are cut into bands, and a lane takes one column of one band. Warps are dealt out along
// the bands as if these lay end to end, so that no width leaves lanes idle.
struct Bands {
  int count;
  int rows;  // In each. An even number.
};

// A lane needs nearly all 255 registers, so eight warps fill an SM.
constexpr int warps_per_sm = 8;
constexpr int threads_per_sm = warps_per_sm * warp_size;
constexpr int most_generations = 8;
static_assert(most_generations <= Layout::spare_rows, "a band's halo is a row for each generation");

template <int generations, Drift drift>
__global__ void __launch_bounds__(threads_per_sm)
    pipeline_kernel(const Quad* current, Quad* next, Layout layout, Bands bands) {
  const int warp = static_cast<int>(thread_number() / warp_size);
  const int lane = static_cast<int>(threadIdx.x % warp_size) - (drift == Drift::right ? 1 : 0);
  const int wanted = warp * inner_lanes + lane;
  // A lane with no column repeats the nearest, because the shuffles need it to stay.
  const int column = min(max(wanted, 0), bands.count * layout.pitch - 1);
  const bool stores = column == wanted && lane >= 0 && lane < inner_lanes;
  const int top = column / layout.pitch * bands.rows - layout.margin;
  const int x = column % layout.pitch;
  const unsigned pitch = layout.pitch;

#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();  // This launch may have begun early: see launch_pipeline.
#endif
  Pipeline<generations, drift> pipeline(current + layout.row(top - generations) + x, pitch);
  // Each step fills one more stage. The stages after it would only compute garbage. Unrolled, this
  // would double the code, which every launch has to fetch from memory.
#pragma unroll 1
  for (int depth = 1; depth <= generations; ++depth) pipeline.step(depth);

  Quad* target = next + layout.row(top) + x;
  const auto finish_two_rows = [&] {
    const TwoRows rows = pipeline.step(generations);
    if (stores) {
      target[0] = rows.upper;
      target[pitch] = rows.lower;
    }
    target += 2 * pitch;
  };
  // Two steps a turn let old and new rows swap registers, where one would have to copy them.
#pragma unroll 1
  for (int row = 0; row < bands.rows; row += 4) {
    finish_two_rows();
    if (row + 2 == bands.rows) break;
    finish_two_rows();
  }
}

// A launch gives each SM one block, and all have the same amount to do. Two blocks of half the
// size are slower.
struct Schedule {
  Bands bands;
  int blocks;
  int threads_per_block;
};

Schedule schedule_for(Layout layout) {
  int device = 0;
  int sm_count = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&sm_count, cudaDevAttrMultiProcessorCount, device));

  // Short bands give more warps work, but more of each is halo. A low board has a shallow margin,
  // whose bytes leave no room in the budget for that.
  const int fewest_rows = layout.margin == cells_per_run ? 12 : 32;
  const int most_bands = std::max(sm_count * warps_per_sm * inner_lanes / layout.pitch, 1);
  const int even_share = 2 * divide_rounding_up(layout.rows_with_ghosts(), 2 * most_bands);
  const int rows = std::max(even_share, fewest_rows);
  const Bands bands{divide_rounding_up(layout.rows_with_ghosts(), rows), rows};

  const int warps = divide_rounding_up(bands.count * layout.pitch, inner_lanes);
  const int warps_per_block = std::min(divide_rounding_up(warps, sm_count), warps_per_sm);
  return {bands, divide_rounding_up(warps, warps_per_block), warps_per_block * warp_size};
}
// END SOLUTION

// ---- The host ----

struct DeviceFree {
  void operator()(Quad* quads) const { cudaFree(quads); }
};
using DeviceQuads = std::unique_ptr<Quad[], DeviceFree>;

// STARTER: class RecordLife : public life::Simulation {
// BEGIN SOLUTION
class RecordLife : public life::Simulation, public life::RowAccess {
  // END SOLUTION
 public:
  explicit RecordLife(const life::Config& config)
      : layout_(layout_for(config.width, config.height)), edges_(config.edges) {}

  // Between calls next_ holds nothing of value, so a board can pass through it in either direction.
  void load(const life::Board& board) override {
    CUDA_CHECK(cudaMemcpy(next_.get(), board.row(0), board.word_count() * sizeof(Run),
                          cudaMemcpyHostToDevice));
    deal_kernel<<<blocks_for(layout_.height, layout_.pitch), block_size>>>(
        reinterpret_cast<const Run*>(next_.get()), current_.get(), layout_);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
    ghosts_last_for_ = 0;
  }

  void store(life::Board& board) override {
    collect_kernel<<<blocks_for(layout_.height, layout_.runs()), block_size>>>(
        current_.get(), reinterpret_cast<Run*>(next_.get()), layout_);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(board.row(0), next_.get(), board.word_count() * sizeof(Run),
                          cudaMemcpyDeviceToHost));
  }

  // BEGIN SOLUTION
  // The lesson does not ask for these two. `mpirun life run` trades halos through them.
  void load_rows(int first, const life::Board& rows) override {
    CUDA_CHECK(cudaMemcpy(next_.get(), rows.row(0), rows.word_count() * sizeof(Run),
                          cudaMemcpyHostToDevice));
    deal_kernel<<<blocks_for(rows.height(), layout_.pitch), block_size>>>(
        reinterpret_cast<const Run*>(next_.get()), from_row(first), layout_of(rows));
    CUDA_CHECK(cudaGetLastError());
    ghosts_last_for_ = 0;
  }

  void store_rows(int first, life::Board& rows) override {
    collect_kernel<<<blocks_for(rows.height(), layout_.runs()), block_size>>>(
        from_row(first), reinterpret_cast<Run*>(next_.get()), layout_of(rows));
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(rows.row(0), next_.get(), rows.word_count() * sizeof(Run),
                          cudaMemcpyDeviceToHost));
  }

  // END SOLUTION
  void advance(int generations) override {
    // TODO 1: launch your kernel for as many of the generations as it can take.
    // BEGIN SOLUTION
    generations = advance_in_pipelines<most_generations>(generations);
    // END SOLUTION
    for (; generations > 0; --generations) {
      use_ghosts_for(1);
      step_kernel<<<blocks_for(layout_.rows_with_ghosts(), layout_.pitch), block_size>>>(
          current_.get(), next_.get(), layout_);
      CUDA_CHECK(cudaGetLastError());
      std::swap(current_, next_);
    }
    CUDA_CHECK(cudaDeviceSynchronize());
  }

 private:
  static constexpr int block_size = 128;

  static unsigned blocks_for(std::size_t rows, int threads_per_row) {
    return static_cast<unsigned>(divide_rounding_up(rows * threads_per_row, block_size));
  }

  // Refills the ghosts unless they will last that long. `generations` is at most the margin.
  void use_ghosts_for(int generations) {
    if (ghosts_last_for_ < generations) {
      ghost_columns_kernel<<<blocks_for(layout_.height, 1), block_size>>>(current_.get(), layout_,
                                                                          edges_);
      CUDA_CHECK(cudaGetLastError());
      ghost_rows_kernel<<<blocks_for(layout_.margin, layout_.pitch), block_size>>>(current_.get(),
                                                                                   layout_, edges_);
      CUDA_CHECK(cudaGetLastError());
      ghosts_last_for_ = layout_.margin;
    }
    ghosts_last_for_ -= generations;
  }

  // BEGIN SOLUTION
  Quad* from_row(int first) const { return current_.get() + layout_.row(first) - layout_.row(0); }
  Layout layout_of(const life::Board& rows) const {
    return {layout_.width, rows.height(), layout_.margin, layout_.pitch};
  }

  // Runs pairs of launches of this depth, then of half of it. Returns the generations left over.
  template <int depth>
  int advance_in_pipelines(int generations) {
    for (; std::min(generations, layout_.margin) >= 2 * depth; generations -= 2 * depth) {
      use_ghosts_for(2 * depth);
      launch_pipeline<depth, Drift::right>();
      launch_pipeline<depth, Drift::left>();
    }
    if constexpr (depth > 2) generations = advance_in_pipelines<depth / 2>(generations);
    return generations;
  }

  template <int depth, Drift drift>
  void launch_pipeline() {
#ifdef __NVCC__
    // Programmatic dependent launch: from compute capability 9.0 on, the GPU can start a kernel
    // while the last one's stores still drain. The kernel then has to wait for them itself.
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const unsigned attributes = std::min({__CUDA_ARCH_LIST__}) >= 900 ? 1 : 0;
    const cudaLaunchConfig_t launch{
        dim3(schedule_.blocks), dim3(schedule_.threads_per_block), 0, nullptr, &early, attributes};
    CUDA_CHECK(cudaLaunchKernelEx(&launch, pipeline_kernel<depth, drift>, current_.get(),
                                  next_.get(), layout_, schedule_.bands));
#else
    pipeline_kernel<depth, drift><<<schedule_.blocks, schedule_.threads_per_block>>>(
        current_.get(), next_.get(), layout_, schedule_.bands);
    CUDA_CHECK(cudaGetLastError());
#endif
    std::swap(current_, next_);
  }

  // END SOLUTION
  DeviceQuads allocate_board() const {
    // STARTER: const int rows = layout_.rows_with_ghosts();
    // BEGIN SOLUTION
    // The last band may overhang, and reads ahead. Room for that saves a test in the kernel.
    const int rows = schedule_.bands.count * schedule_.bands.rows + rows_read_ahead;
    // END SOLUTION
    const std::size_t bytes = sizeof(Quad) * layout_.pitch * (rows + 2 * Layout::spare_rows);
    Quad* quads = nullptr;
    CUDA_CHECK(cudaMalloc(&quads, bytes));
    DeviceQuads board(quads);
    CUDA_CHECK(cudaMemset(quads, 0, bytes));  // Junk is harmless, but checkers object to it.
    return board;
  }

  Layout layout_;
  life::Edges edges_;
  // BEGIN SOLUTION
  Schedule schedule_ = schedule_for(layout_);
  // END SOLUTION
  DeviceQuads current_ = allocate_board();
  DeviceQuads next_ = allocate_board();
  int ghosts_last_for_ = 0;  // In generations.
};

std::unique_ptr<life::Simulation> make_simulation(const life::Config& config) {
  return std::make_unique<RecordLife>(config);
}
