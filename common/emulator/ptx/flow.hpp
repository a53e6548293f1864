// Orders a function's basic blocks so that every place where paths join comes after those paths.
// A warp then reconverges by always running the lanes that are furthest behind.
#pragma once

#include <cstddef>
#include <vector>

namespace cuda_emulator::ptx {

// For each block, where it may go. Block 0 is the entry.
using Successors = std::vector<std::vector<std::size_t>>;

struct Placed {
  std::size_t block = 0;
  // The end of the loop that `block` heads. Lanes that go round again gather here first.
  bool is_latch = false;
};

// Blocks that nothing reaches are left out.
std::vector<Placed> order_blocks(const Successors& successors);

}  // namespace cuda_emulator::ptx
