// Tiles, coalesced groups, reductions, asynchronous copies and a barrier across the grid.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "../show.cuh"

namespace cg = cooperative_groups;

__global__ void in_tiles(int* out) {
  const auto block = cg::this_thread_block();
  const auto eight = cg::tiled_partition<8>(block);
  const int rank = static_cast<int>(block.thread_rank());
  const int total = cg::reduce(cg::tiled_partition<64>(block), rank, cg::plus<int>());
  const int value = cg::inclusive_scan(eight, rank) + eight.shfl(rank, 3) + total;
  if (rank % 8 == 5) out[rank / 8] = value;
}

__global__ void by_label(int* out) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto alike = cg::labeled_partition(warp, static_cast<int>(threadIdx.x % 3));
  const int sum = cg::reduce(alike, static_cast<int>(threadIdx.x), cg::plus<int>());
  if (alike.thread_rank() == 0) out[threadIdx.x] = sum;
  warp.sync();
  if (threadIdx.x % 5 != 0) return;
  const auto active = cg::coalesced_threads();
  if (active.thread_rank() == 0) atomicAdd(&out[3], static_cast<int>(active.size()));
}

__global__ void reverse(int* values) {
  __shared__ int tile[16];
  const auto block = cg::this_thread_block();
  cg::memcpy_async(block, tile, values, sizeof tile);
  cg::wait(block);
  values[threadIdx.x] = tile[15 - threadIdx.x];
}

// Each round reads what another block wrote in the one before.
__global__ void rotate(int* values) {
  const auto grid = cg::this_grid();
  const bool leads = threadIdx.x == 33;
  for (int round = 0; round < 3; ++round) {
    const int next = values[(blockIdx.x + 1) % gridDim.x];
    grid.sync();
    if (leads) values[blockIdx.x] = 2 * next + static_cast<int>(blockIdx.x);
    grid.sync();
  }
}

int main() {
  const Integers tiles(16), labels(4), ring(6);
  in_tiles<<<1, 128>>>(tiles.get());
  tiles.show("tiles");
  reverse<<<1, 16>>>(tiles.get());
  tiles.show("reversed");
  by_label<<<1, 32>>>(labels.get());
  labels.show("labels");
  int* values = ring.get();
  void* arguments[] = {&values};
  SHOW(cudaLaunchCooperativeKernel(rotate, 6, 64, arguments));
  ring.show("ring");
}
