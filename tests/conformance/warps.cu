// Shuffles and votes.
#include "show.cuh"

constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr int forms = 13;

__device__ int exchange(int form, int lane) {
  switch (form) {
    case 0: return __shfl_sync(all_lanes, lane, 5);
    case 1: return __shfl_sync(all_lanes, lane, lane + 3, 8);
    case 2: return __shfl_sync(all_lanes, lane, lane - 1);
    case 3: return __shfl_up_sync(all_lanes, lane, 2);
    case 4: return __shfl_up_sync(all_lanes, lane, 3, 16);
    case 5: return __shfl_down_sync(all_lanes, lane, 2);
    case 6: return __shfl_down_sync(all_lanes, lane, 3, 8);
    case 7: return __shfl_xor_sync(all_lanes, lane, 1);
    case 8: return __shfl_xor_sync(all_lanes, lane, 9, 8);
    case 9: return static_cast<int>(__shfl_xor_sync(all_lanes, 1LL * lane << 40, 4) >> 40);
    case 10: return lane < 8 ? static_cast<int>(__ballot_sync(0xFF, lane % 3)) : -1;
    case 11: return 2 * !!__any_sync(all_lanes, lane == 9) + !!__all_sync(all_lanes, lane != 9);
    default: return static_cast<int>(__match_any_sync(all_lanes, lane / 5) & 0xFFFF);
  }
}

__global__ void run(int* out, int form) {
  const int lane = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x) % 32;
  const int result = exchange(form, lane);
  if (threadIdx.y >= 4) out[lane] = result;  // The second warp of a block that is 8 wide.
}

int main() {
  const Integers lanes(32);
  for (int form = 0; form < forms; ++form) {
    run<<<1, dim3(8, 8)>>>(lanes.get(), form);
    std::printf("%d ", form);
    lanes.show("lanes");
  }
}
