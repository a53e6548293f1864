#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <latch>
#include <set>
#include <vector>

#include "life/cores.hpp"
#include "life/thread_pool.hpp"
#include "scratch.hpp"

namespace life {
namespace {

TEST(ThreadPool, RunsEveryTaskOnceOnTheThreadsAllowed) {
  ThreadPool pool(5);
  for (int round = 0; round < 300; ++round) {
    const int threads = 1 + round % 7;
    std::vector<int> runs(round % 23);
    std::vector<int> thread_of(runs.size());
    pool.run(runs.size(), threads, [&](std::size_t index, int thread) {
      ++runs[index];
      thread_of[index] = thread;
    });
    ASSERT_EQ(runs, std::vector<int>(runs.size(), 1));
    for (const int thread : thread_of) ASSERT_LT(thread, std::min(threads, 5));
  }
}

TEST(ThreadPool, RunsTasksAtTheSameTime) {
  ThreadPool pool(4);
  std::latch all_started(4);
  std::vector<int> thread_of(4);
  pool.run(4, 4, [&](std::size_t index, int thread) {
    thread_of[index] = thread;
    all_started.arrive_and_wait();
  });
  EXPECT_EQ(std::set(thread_of.begin(), thread_of.end()), (std::set{0, 1, 2, 3}));
}

TEST(Cores, FollowTheTightestQuotaAroundTheProcess) {
  const life::testing::ScratchFolder mount;
  std::filesystem::create_directories(mount / "cluster/job/step");
  std::ofstream(mount / "cluster/cpu.max") << "250000 100000\n";
  std::ofstream(mount / "cluster/job/cpu.max") << "max 100000\n";
  std::ofstream(mount / "cluster/job/step/cpu.max") << "800000 100000\n";
  EXPECT_EQ(cgroup_core_quota(mount.path(), "/cluster/job/step"), 3);
  EXPECT_EQ(cgroup_core_quota(mount.path(), "/"), std::nullopt);

  std::ofstream(mount / "cpu.max") << "50000 100000\n";  // As a container sees its own.
  EXPECT_EQ(cgroup_core_quota(mount.path(), "/"), 1);
}

TEST(Cores, FollowAQuotaOfCgroupVersion1) {
  const life::testing::ScratchFolder mount;
  std::ofstream(mount / "cpu.cfs_period_us") << "100000\n";
  std::ofstream(mount / "cpu.cfs_quota_us") << "-1\n";
  EXPECT_EQ(cgroup_core_quota(mount.path(), "/"), std::nullopt);
  std::ofstream(mount / "cpu.cfs_quota_us") << "150000\n";
  EXPECT_EQ(cgroup_core_quota(mount.path(), "/"), 2);
}

}  // namespace
}  // namespace life
