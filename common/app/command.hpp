// A subcommand of `life`, as plain data. Only main.cpp turns it into CLI11 calls, because that
// header takes longer to compile than all of a command.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace life::app {

struct Option {
  std::string name;   // "--size"
  std::string value;  // How help shows the value: "WxH". Empty for a flag, which takes none.
  std::string help;
  // Stores the value; a flag's is empty. For a bad one it throws std::invalid_argument with what
  // was expected, as the functions in option_values.hpp do.
  std::function<void(const std::string&)> take;
  bool required = false;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;  // The arguments of a typical call.
  std::vector<Option> options;
  // Returns the exit status. What it throws is shown as one line on standard error.
  std::function<int()> run;

  void add(const std::vector<Option>& more) {
    options.insert(options.end(), more.begin(), more.end());
  }
};

}  // namespace life::app
