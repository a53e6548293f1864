// Where and when `bench` measured.
#pragma once

#include <string>

namespace life::app {

struct Machine {
  std::string cpu;
  int cores = 0;  // That this process may use.
  std::string system;
  std::string compiler;
  std::string time;  // "2026-01-31T09:30:00Z"
};

Machine this_machine();

}  // namespace life::app
