#pragma once

#include <optional>
#include <string>
#include <vector>

namespace life {

// How many threads can run at once: the cores of this process's affinity mask, or fewer if its
// container or cluster job has a smaller quota. It is found once, on first use.
int usable_cores();

// The tightest CPU quota of a cgroup and the groups around it, in cores, rounded up.
// `group` is a path such as "/user.slice/job" under the folder `mount`.
std::optional<int> cgroup_core_quota(const std::string& mount, const std::string& group);

inline constexpr const char* cgroup_mount = "/sys/fs/cgroup";
// Version 1 has a group for each controller, such as "cpu". Version 2 has one for all.
std::string own_cgroup(const std::string& controller = "");
// The folders of a cgroup and of all those above it, since each may set a limit.
std::vector<std::string> cgroup_folders(const std::string& mount, std::string group);

}  // namespace life
