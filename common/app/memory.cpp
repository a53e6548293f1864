#include "app/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <string>

#include "emulator/format.hpp"
#include "life/cores.hpp"

namespace life::app {
namespace {

// The least of the machine's memory, this process's limit, and that of the container or the
// cluster job around it.
double memory_limit(int processes) {
  double limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(getpagesize());
  for (const std::string& folder : cgroup_folders(cgroup_mount, own_cgroup())) {
    double bytes = 0;  // The file says "max" where there is no limit.
    if (std::ifstream(folder + "/memory.max") >> bytes) limit = std::min(limit, bytes);
  }
  limit /= processes;
  if (rlimit address_space{}; getrlimit(RLIMIT_AS, &address_space) == 0) {
    limit = std::min(limit, static_cast<double>(address_space.rlim_cur));
  }
  return limit;
}

}  // namespace

void require_memory(double bytes, Size board, int processes) {
  const double limit = memory_limit(processes);
  if (bytes > limit) {
    throw std::runtime_error(fmt::format(
        "a board of {} is too large: it needs {:.1f} GB of memory, and there is {:.1f} GB{}",
        to_string(board), bytes / 1e9, limit / 1e9, processes > 1 ? " for each rank" : ""));
  }
}

}  // namespace life::app
