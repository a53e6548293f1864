#include "life/cores.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace life {
namespace {

int cores_in_affinity_mask() {
#ifdef CPU_COUNT
  if (cpu_set_t mask; sched_getaffinity(0, sizeof mask, &mask) == 0) return CPU_COUNT(&mask);
#endif
  return static_cast<int>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
}

// Version 2 has both numbers in one file. Where there is no limit it says "max", and 1 says -1.
std::optional<int> quota_in(const std::string& folder) {
  long long quota = 0;
  long long period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>((quota + period - 1) / period);
}

}  // namespace

std::string own_cgroup(const std::string& controller) {
  std::ifstream memberships("/proc/self/cgroup");
  std::string controllers;
  std::string group;
  for (std::string number; std::getline(memberships, number, ':') &&
                           std::getline(memberships, controllers, ':') &&
                           std::getline(memberships, group);) {
    if (("," + controllers + ",").find("," + controller + ",") != std::string::npos) return group;
  }
  return "/";
}

std::vector<std::string> cgroup_folders(const std::string& mount, std::string group) {
  std::vector<std::string> folders;
  for (group += '/'; !group.empty();) {
    const std::size_t slash = group.rfind('/');
    group.erase(slash == std::string::npos ? 0 : slash);
    folders.push_back(mount + group);
  }
  return folders;
}

std::optional<int> cgroup_core_quota(const std::string& mount, const std::string& group) {
  std::optional<int> tightest;
  for (const std::string& folder : cgroup_folders(mount, group)) {
    if (const auto cores = quota_in(folder)) tightest = std::min(tightest.value_or(*cores), *cores);
  }
  return tightest;
}

int usable_cores() {
  static const int cores = [] {
    const int allowed = cores_in_affinity_mask();
    const std::string version_1 = std::string(cgroup_mount) + "/cpu";
    return std::min({allowed, cgroup_core_quota(cgroup_mount, own_cgroup()).value_or(allowed),
                     cgroup_core_quota(version_1, own_cgroup("cpu")).value_or(allowed)});
  }();
  return cores;
}

}  // namespace life
