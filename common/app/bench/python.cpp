#include "app/bench/python.hpp"

#include <cstdlib>
#include <filesystem>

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

std::FILE* start_python(const std::string& module, const std::vector<std::string>& arguments,
                        const char* mode) {
  // The words go through the environment, so that the shell never reads them as code.
  setenv("LIFE_PACKAGE", package_parent().c_str(), 1);
  std::string command =
      "exec \"${LIFE_PYTHON:-python3}\" -I -X utf8 -c 'import sys; "
      "sys.path.insert(0, sys.argv.pop(1)); import " +
      module + "' \"$LIFE_PACKAGE\"";
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string variable = "LIFE_WORD_" + std::to_string(i);
    setenv(variable.c_str(), arguments[i].c_str(), 1);
    command += " \"$" + variable + "\"";
  }
  return popen(command.c_str(), (mode + std::string("e")).c_str());
}

}  // namespace life::app
