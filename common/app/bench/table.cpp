// The results of `bench` for people. grading/timings lays out every timing table, this one too.

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "app/bench/results.hpp"
#include "app/build_facts.hpp"

namespace life::app {
namespace {

// An installed `life` has a copy of the package. Any other is in the build folder of a checkout.
std::filesystem::path package_parent() {
  const auto program = std::filesystem::read_symlink("/proc/self/exe");
  const auto installed = program.parent_path() / LIFE_DATA_FROM_PROGRAM;
  return std::filesystem::exists(installed / "grading") ? installed : LIFE_SOURCE_FOLDER;
}

}  // namespace

void print_table(const Sweep& sweep, const std::string& format) {
  // The words go through the environment, so that the shell never reads them as code.
  setenv("LIFE_PACKAGE", package_parent().c_str(), 1);
  setenv("LIFE_FORMAT", format.c_str(), 1);
  std::FILE* presenter = popen(
      "exec \"${LIFE_PYTHON:-python3}\" -I -X utf8 -c 'import sys; "
      "sys.path.insert(0, sys.argv.pop(1)); import grading.timings.__main__' "
      "\"$LIFE_PACKAGE\" \"$LIFE_FORMAT\"",
      "we");
  if (presenter != nullptr) std::fputs(as_json(sweep).c_str(), presenter);
  if (presenter != nullptr && pclose(presenter) == 0) return;
  throw std::runtime_error("the table needs Python 3.10 or newer; --format json and csv do not");
}

}  // namespace life::app
