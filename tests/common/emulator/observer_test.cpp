// The observers under an executor that is not the source executor: it has no fibers, and takes the
// lanes of a block through each instruction in step. Every test has a run of its own.
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "emulator/analysis/analyses.hpp"
#include "emulator/runtime/launch.hpp"

namespace cuda_emulator {
namespace {

using Causes = std::vector<std::string>;
using Place = std::function<int*(std::uint32_t thread)>;

class InStep final : public Executor {
 public:
  InStep() {
    runtime.connect(*this, analyses_);
    runtime.start_diagnosing();
  }

  ThreadId running() const override { return running_; }
  Site call_stack() const override { return {instruction_}; }
  void abandon_launch() override { throw Abandoned{}; }

  int* allocate(Space space, std::size_t count) {
    return reinterpret_cast<int*>(runtime.allocations.allocate(space, count * 4, {})->bytes);
  }

  Trace launch(std::uint32_t threads, const std::function<void()>& instructions) {
    const auto run = [&](const Launch& launch) {
      block_ = {&launch, 0, threads};
      analyses_.on_block_begin(block_);
      try {
        instructions();
        analyses_.on_block_end(block_);
      } catch (const Abandoned&) {
        running_ = {};
      }
    };
    queue_launch(runtime, {"test", nullptr, {}, run}, {{1, 1, 1}, {threads, 1, 1}, 0, nullptr}, {});
    runtime.streams.run_all();
    return runtime.take_trace();
  }

  // A store writes each thread's number.
  void each_lane(Use use, const Place& place) {
    ++instruction_;
    for (std::uint32_t thread = 0; thread < block_.size; ++thread) {
      running_ = {&block_, thread};
      runtime.memory.announce({running_, address_of(place(thread)), 4, use, instruction_, true});
      if (use == Use::write) *place(thread) = static_cast<int>(thread);
    }
    analyses_.on_stores_done();
    running_ = {};
  }
  void sync_block() { analyses_.on_block_barrier({{&block_, 0}, std::nullopt, ++instruction_}); }
  void sync_warp(std::uint32_t warp) { analyses_.on_warp_barrier({block_, warp, ~0U, ~0U}); }

  Runtime runtime;

 private:
  struct Abandoned {};

  Analyses analyses_{runtime};
  Block block_;
  ThreadId running_;
  std::uint32_t instruction_ = 100;
};

Causes causes_of(const Trace& trace) {
  Causes causes;
  for (const Diagnosis& diagnosis : trace.diagnoses) causes.push_back(diagnosis.cause);
  return causes;
}

Trace exchange(std::uint32_t distance, const std::function<void(InStep&)>& between) {
  InStep run;
  int* tile = run.allocate(Space::shared, 64);
  return run.launch(64, [&] {
    run.each_lane(Use::write, [=](std::uint32_t thread) { return tile + thread; });
    between(run);
    run.each_lane(Use::read, [=](std::uint32_t thread) { return tile + (thread ^ distance); });
  });
}

TEST(Observers, LanesInStepStillRaceWithoutABarrier) {
  const Trace trace = exchange(1, [](InStep& /*run*/) {});
  ASSERT_EQ(causes_of(trace), Causes{"shared-memory-race"});
  EXPECT_EQ(trace.diagnoses[0].witnesses[0].site, Site{101});
  EXPECT_EQ(trace.diagnoses[0].witnesses[1].text, "thread 0 reads it");
}

TEST(Observers, ABlocksBarrierOrdersAllItsWarps) {
  const Trace trace = exchange(32, [](InStep& run) { run.sync_block(); });
  EXPECT_EQ(causes_of(trace), Causes{});
  EXPECT_EQ(trace.operations[0].counts.shared_loads_from_others, 64U);
}

TEST(Observers, AWarpsBarrierOrdersOnlyItsLanes) {
  const auto both_warps = [](InStep& run) {
    run.sync_warp(0);
    run.sync_warp(1);
  };
  EXPECT_EQ(causes_of(exchange(1, both_warps)), Causes{});
  EXPECT_EQ(causes_of(exchange(32, both_warps)), Causes{"shared-memory-race"});
  EXPECT_EQ(causes_of(exchange(1, [](InStep& run) { run.sync_warp(0); })),
            Causes{"shared-memory-race"});
}

TEST(Observers, CountTheSectorsOfEachWarp) {
  InStep run;
  run.runtime.set_options({.count_sectors = true});
  int* values = run.allocate(Space::device, 128);
  const Trace trace = run.launch(64, [&] {
    run.each_lane(Use::write, [=](std::uint32_t thread) { return values + 2 * thread; });
  });
  EXPECT_EQ(trace.operations[0].counts.warp_requests, 2U);
  EXPECT_EQ(trace.operations[0].counts.sectors, 16U);
}

TEST(Observers, AFaultStopsItsOwnRunAndNoOther) {
  InStep faulty;
  const InStep other;
  int* values = faulty.allocate(Space::device, 31);
  const Trace trace = faulty.launch(32, [&] {
    faulty.each_lane(Use::write, [=](std::uint32_t thread) { return values + thread; });
  });
  ASSERT_EQ(causes_of(trace), Causes{"out-of-bounds"});
  EXPECT_TRUE(trace.diagnoses[0].witnesses[0].text.starts_with("thread 31 writes bytes 124 to"));
  EXPECT_EQ(faulty.runtime.findings.device_error(), cudaErrorIllegalAddress);
  EXPECT_TRUE(other.runtime.findings.device_works());
}

}  // namespace
}  // namespace cuda_emulator
