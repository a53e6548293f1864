// These kernels call the hooks by hand, as g++ makes a program's do. CUDA's API has one run for the
// whole process, so each test needs a process of its own, which `./course selftest` gives it.
#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "emulator/control.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): g++ chose these names.
extern "C" {
void __tsan_init();
void __tsan_read4(const void* address);
void __tsan_write4(const void* address);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace cuda_emulator {
namespace {

using Causes = std::vector<std::string>;

int load(const int* address) {
  __tsan_read4(address);
  return *address;
}

void store(int* address, unsigned value) {
  __tsan_write4(address);
  *address = static_cast<int>(value);
}

template <typename Body>
void launch(dim3 grid, dim3 block, const Body& body, cudaStream_t stream = nullptr) {
  abi::configure(grid, block, 64 * sizeof(int), stream);
  struct Kernel {
    static const void* place() { return nullptr; }
    static unsigned bounds() { return 1024; }
  };
  abi::launch<Kernel>("test", body);
}

int* shared() { return static_cast<int*>(abi::dynamic_shared("shared")); }

class Emulator : public testing::Test {
 protected:
  Emulator() {
    __tsan_init();
    control::set_options({.count_sectors = true});
    cudaMalloc(&values, 256 * sizeof(int));
    cudaMemset(values, 0, 256 * sizeof(int));
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&event);
    cudaDeviceSynchronize();
    control::take_trace();
  }

  Causes finish() {
    cudaDeviceSynchronize();
    trace = control::take_trace();
    Causes causes;
    for (const Diagnosis& diagnosis : trace.diagnoses) causes.push_back(diagnosis.cause);
    return causes;
  }

  int* values = nullptr;
  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  cudaEvent_t event = nullptr;
  Trace trace;
};

TEST_F(Emulator, CountsLoadsAndTheSectorsThatAWarpTouches) {
  launch(1, 32, [data = values] { load(data + threadIdx.x); });
  launch(1, 32, [data = values] { load(data + std::size_t{8} * threadIdx.x); });
  ASSERT_EQ(finish(), Causes{});
  EXPECT_EQ(trace.operations[0].counts.global_loads, 32U);
  EXPECT_EQ(trace.operations[0].counts.warp_requests, 1U);
  EXPECT_EQ(trace.operations[0].counts.sectors, 4U);
  EXPECT_EQ(trace.operations[1].counts.sectors, 32U);
}

TEST_F(Emulator, OneElementPastTheEndIsAStickyFault) {
  launch(1, 257, [data = values] { load(data + threadIdx.x); });
  EXPECT_EQ(finish(), Causes{"out-of-bounds"});
  EXPECT_EQ(cudaMemset(values, 0, 4), cudaErrorIllegalAddress);
}

TEST_F(Emulator, FindsARaceEvenWhenItsOwnOrderIsTheLuckyOne) {
  launch(1, 2, [] { threadIdx.x == 0 ? store(shared(), 7) : void(load(shared())); });
  EXPECT_EQ(finish(), Causes{"shared-memory-race"});
}

TEST_F(Emulator, ABarrierOrdersItsBlock) {
  launch(2, 64, [] {
    store(shared() + threadIdx.x, threadIdx.x);
    __syncthreads();
    load(shared() + 63 - threadIdx.x);
  });
  EXPECT_EQ(finish(), Causes{});
  EXPECT_EQ(trace.operations[0].counts.shared_loads_from_others, 128U);
}

TEST_F(Emulator, ABarrierDoesNotOrderTwoBlocks) {
  launch(2, 1, [data = values] {
    store(data + blockIdx.x, 1);
    __syncthreads();
    load(data + 1 - blockIdx.x);
  });
  EXPECT_EQ(finish(), Causes{"global-memory-race"});
}

TEST_F(Emulator, AWarpBarrierOrdersOnlyItsWarp) {
  const auto exchange = [](unsigned distance) {
    launch(1, 64, [distance] {
      store(shared() + threadIdx.x, threadIdx.x);
      __syncwarp();
      load(shared() + (threadIdx.x ^ distance));
    });
  };
  exchange(1);
  EXPECT_EQ(finish(), Causes{});
  exchange(32);
  EXPECT_EQ(finish(), Causes{"shared-memory-race"});
}

TEST_F(Emulator, WritersMayOverlapOnlyIfTheyAgree) {
  launch(2, 8, [data = values] { store(data, 5); });
  EXPECT_EQ(finish(), Causes{});
  launch(2, 8, [data = values] { store(data, threadIdx.x); });
  EXPECT_EQ(finish(), Causes{"global-memory-race"});
}

TEST_F(Emulator, AtomicsDoNotRaceWithEachOther) {
  launch(4, 50, [data = values] { atomicAdd(data, 1); });
  EXPECT_EQ(finish(), Causes{});
  int total = 0;
  cudaMemcpy(&total, values, sizeof total, cudaMemcpyDeviceToHost);
  EXPECT_EQ(total, 200);
}

TEST_F(Emulator, SharedMemoryIsJunkAgainInEveryBlock) {
  launch(2, 1, [] { blockIdx.x == 0 ? store(shared(), 0) : void(load(shared())); });
  EXPECT_EQ(finish(), Causes{"unwritten-shared-read"});
  EXPECT_EQ(trace.diagnoses[0].severity, Severity::suspicion);
}

TEST_F(Emulator, TwoStreamsRaceAndAreFreeToOverlap) {
  const auto write = [data = values] { store(data, 1); };
  const auto read = [data = values] { load(data); };
  launch(1, 1, write, first);
  launch(1, 1, read, second);
  EXPECT_EQ(finish(), Causes{"stream-race"});
  EXPECT_TRUE(trace.operations[0].free_to_overlap(trace.operations[1]));
}

TEST_F(Emulator, AnEventOrdersOnlyWhatCameBeforeItsRecord) {
  const auto write = [data = values] { store(data, 1); };
  const auto read = [data = values] { load(data); };
  launch(1, 1, write, first);
  cudaEventRecord(event, first);
  launch(1, 1, read, first);
  cudaStreamWaitEvent(second, event);
  launch(1, 1, read, second);
  ASSERT_EQ(finish(), Causes{});
  EXPECT_FALSE(trace.operations[2].free_to_overlap(trace.operations[0]));
  EXPECT_TRUE(trace.operations[2].free_to_overlap(trace.operations[1]));
}

TEST_F(Emulator, AnAsynchronousCopyHasNotHappenedUntilItIsWaitedFor) {
  int* pinned = nullptr;
  cudaMallocHost(&pinned, sizeof(int));
  store(pinned, 9);
  cudaMemcpyAsync(pinned, values, sizeof(int), cudaMemcpyDeviceToHost, first);
  EXPECT_EQ(load(pinned), 9);
  EXPECT_EQ(finish(), Causes{"host-race"});
  EXPECT_EQ(*pinned, 0);
}

TEST_F(Emulator, FailsTheAllocationThatItIsToldTo) {
  control::set_options({.failing_allocation = 1});
  const std::size_t held = control::live_resources().size();
  void* pointer = nullptr;
  EXPECT_EQ(cudaMalloc(&pointer, 8), cudaSuccess);
  EXPECT_EQ(cudaMalloc(&pointer, 8), cudaErrorMemoryAllocation);
  EXPECT_EQ(control::live_resources().size(), held + 1);
}

}  // namespace
}  // namespace cuda_emulator
