// cuda-rewrite SOURCE OUTPUT       turns CUDA C++ into C++ for the emulator
// cuda-rewrite --calls SOURCE GRAPH   checks the calls in g++'s call graph of that output
//
// A program that is refused gives status 2, and four lines: cause, file, line and message.
#include <cerrno>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <system_error>
#include <vector>

#include "emulator/rewriter/rewrite.hpp"
#include "emulator/rewriter/spaces.hpp"

namespace {

using namespace cuda_emulator::rewriter;

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::optional<Refusal> run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 3 && arguments[0] == "--calls") {
    return check_calls(read_file(arguments[1]), read_file(arguments[2]));
  }
  if (arguments.size() != 2)
    throw std::runtime_error("usage: SOURCE OUTPUT, or --calls SOURCE GRAPH");
  const std::string source = read_file(arguments[0]);
  if (!(std::ofstream(arguments[1], std::ios::binary) << rewrite(source) << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + arguments[1]);
  }
  return check_source(source);
}

}  // namespace

int main(int count, char** arguments) {
  try {
    const std::optional<Refusal> refusal = run({arguments + 1, arguments + count});
    if (!refusal) return 0;
    std::cout << refusal->cause << '\n'
              << refusal->file << '\n'
              << refusal->line << '\n'
              << refusal->message << '\n';
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "cuda-rewrite: " << error.what() << '\n';
    return 1;
  }
}
