// What the PTX executor offers a host that profiles the program.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cuda_emulator {

class Observer;
class Runtime;
class Sampler;

// One instruction of PTX. Events name it by its index among control::statements().
struct PtxStatement {
  const std::string* function = nullptr;  // Its symbol.
  const std::string* opcode = nullptr;
  int line = 0;            // In the text of the PTX.
  std::uint32_t site = 0;  // The entry of a Site.
  bool begins_stretch = false;
};

namespace control {

// It must come before the program's first launch. `registers` has each kernel's, by its symbol.
Runtime& start_profile(Observer& observer, Sampler& sampler, std::map<std::string, int> registers);

// Of the functions that have been launched so far, or that those may call.
const std::vector<PtxStatement>& statements();

}  // namespace control
}  // namespace cuda_emulator
