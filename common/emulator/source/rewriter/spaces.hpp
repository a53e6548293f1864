// The rules about host and device code that nvcc enforces and a C++ compiler knows nothing of.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cuda_emulator::rewriter {

struct Refusal {
  std::string cause;  // "unsupported" if the program may be right and the emulator cannot tell.
  std::string file;
  int line = 0;
  std::string message;
};

// What can be seen in the preprocessed source alone.
std::optional<Refusal> check_source(std::string_view source);

// Who calls whom. `call_graph` is what g++ -O0 -fcallgraph-info wrote for the rewritten source.
std::optional<Refusal> check_calls(std::string_view source, std::string_view call_graph);

}  // namespace cuda_emulator::rewriter
