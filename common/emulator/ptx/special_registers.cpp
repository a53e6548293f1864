#include <algorithm>
#include <atomic>

#include "emulator/ptx/instruction.hpp"

namespace cuda_emulator::ptx {
namespace {

const device::Multiprocessors& multiprocessors_of(const Warp& warp) {
  return warp.block.grid->runtime.model.multiprocessors;
}

// There is no GPU time to give, but a kernel that waits for its clock must come to an end.
U64 next_tick() {
  static std::atomic<U64> ticks = 0;
  constexpr U64 stride = 1000;
  return ticks += stride;
}

using Uniform = U32 (*)(const Warp& warp, int axis);
using ByLane = U32 (*)(U32 lane);

const std::map<std::string_view, Uniform> uniform{
    {"%ntid", [](const Warp& warp, int axis) { return warp.block.grid->operation().block[axis]; }},
    {"%nctaid", [](const Warp& warp, int axis) { return warp.block.grid->operation().grid[axis]; }},
    {"%ctaid", [](const Warp& warp, int axis) { return warp.block.position[axis]; }},
    {"%warpid", [](const Warp& warp, int) { return warp.index; }},
    {"%nwarpid",
     [](const Warp& warp, int) -> U32 { return multiprocessors_of(warp).threads / lane_count; }},
    {"%smid",
     [](const Warp& warp, int) -> U32 {
       return warp.block.id.index % multiprocessors_of(warp).count;
     }},
    {"%nsmid", [](const Warp& warp, int) -> U32 { return multiprocessors_of(warp).count; }},
    {"%gridid", [](const Warp& warp, int) { return warp.block.grid->launch.work.number; }},
    {"%dynamic_smem_size",
     [](const Warp& warp, int) -> U32 { return warp.block.grid->launch.shared_bytes; }},
    // Cooperative groups find the grid's barrier through these two.
    {"%envreg1", [](const Warp& warp, int) -> U32 { return warp.block.grid->workspace >> 32; }},
    {"%envreg2", [](const Warp& warp, int) -> U32 { return warp.block.grid->workspace; }},
    {"WARP_SZ", [](const Warp&, int) { return lane_count; }},
};

const std::map<std::string_view, ByLane> by_lane{
    {"%laneid", [](U32 lane) { return lane; }},
    {"%lanemask_eq", [](U32 lane) { return 1U << lane; }},
    {"%lanemask_lt", [](U32 lane) { return (1U << lane) - 1; }},
    {"%lanemask_le", [](U32 lane) { return (2U << lane) - 1; }},
    {"%lanemask_gt", [](U32 lane) { return ~((2U << lane) - 1); }},
    {"%lanemask_ge", [](U32 lane) { return ~((1U << lane) - 1); }},
};

}  // namespace

std::optional<Row> special_register(Instruction& in, std::string_view name) {
  int axis = 0;
  if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z")) {
    axis = name.back() - 'x';
    name.remove_suffix(2);
  }
  if (name == "%tid") {
    return in.produce<U32>([=](const Warp& warp, U32* values) {
      std::copy_n(warp.thread_index[axis].data(), lane_count, values);
    });
  }
  if (const auto found = uniform.find(name); found != uniform.end()) {
    return in.produce<U32>([=, read = found->second](const Warp& warp, U32* values) {
      std::fill_n(values, lane_count, read(warp, axis));
    });
  }
  if (const auto found = by_lane.find(name); found != by_lane.end()) {
    return in.produce<U32>([read = found->second](const Warp&, U32* values) {
      for (U32 lane = 0; lane < lane_count; ++lane) values[lane] = read(lane);
    });
  }
  if (name == "%clock" || name == "%clock64" || name == "%globaltimer") {
    return in.produce<U64>([](const Warp& warp, U64* values) {
      Grid& grid = *warp.block.grid;
      // libcu++ reads the clock to pace its waiting.
      if (!grid.image.library.sites.is_in_library(warp.site()))
        grid.runtime.trace.gave_a_time = true;
      std::fill_n(values, lane_count, next_tick());
    });
  }
  if (name == "%reserved_smem_offset_1") {
    const SharedVariable& reserved = in.image.library.reserved_shared;
    in.code.shared.insert(&reserved);
    return in.names.constant(reserved.offset, false);
  }
  return std::nullopt;
}

}  // namespace cuda_emulator::ptx
