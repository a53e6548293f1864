#include "app/bench/machine.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>

#include "app/build_facts.hpp"
#include "emulator/text.hpp"
#include "life/cores.hpp"

namespace life::app {
namespace {

std::string cpu_name(const utsname& system) {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name"))
      return line.substr(std::min(line.find(':') + 2, line.size()));
  }
  return system.machine;
}

std::string time_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> stamp{};
  std::strftime(stamp.data(), stamp.size(), "%FT%TZ", gmtime_r(&now, &parts));
  return stamp.data();
}

}  // namespace

Machine this_machine() {
  utsname system{};
  uname(&system);
  return {.cpu = cpu_name(system),
          .cores = usable_cores(),
          .system = cuda_emulator::text(system.sysname, " ", system.release, " ", system.machine),
          .compiler = LIFE_COMPILER,
          .time = time_now()};
}

}  // namespace life::app
