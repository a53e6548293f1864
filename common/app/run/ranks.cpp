#include "app/run/ranks.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "app/terminal.hpp"

namespace life::app {
namespace {

// Open MPI's mpirun, MPICH's, and srun with either of its two ways to start MPI.
bool is_launched_with_others() {
  const auto is_several = [](const char* variable) {
    const char* count = std::getenv(variable);
    return count != nullptr && std::atoi(count) > 1;
  };
  return is_several("OMPI_COMM_WORLD_SIZE") || is_several("PMI_SIZE") ||
         (std::getenv("PMIX_RANK") != nullptr && is_several("SLURM_STEP_NUM_TASKS"));
}

std::string own_command() {
  std::ifstream words("/proc/self/cmdline");
  std::string program;
  std::getline(words, program, '\0');
  return std::filesystem::current_path().string() +
         std::string(std::istreambuf_iterator<char>(words), {});
}

std::unique_ptr<Ranks> alone_because(const std::string& reason, bool says_so = true) {
  if (says_so) print_warning(reason + ", so each rank runs a whole board of its own");
  return std::make_unique<Ranks>();
}

}  // namespace

std::unique_ptr<Ranks> join_ranks() {
  if (!is_launched_with_others()) return std::make_unique<Ranks>();
  // An MPI's own plug-ins look for its functions among the global ones.
  void* module = dlopen("liblife_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr) return alone_because("MPI is not set up (./course setup --with mpi)");
  const auto join = reinterpret_cast<decltype(&life_join_mpi)>(dlsym(module, "life_join_mpi"));
  std::unique_ptr<Ranks> ranks(join());
  if (ranks->count == 1) return alone_because("this launcher belongs to another MPI than mpicc");

  const std::vector<std::string> commands = ranks->pool(own_command());
  if (std::ranges::count(commands, commands[0]) == ranks->count) return ranks;
  return alone_because("the ranks' options or folders differ", ranks->rank == 0);
}

}  // namespace life::app
