// The results of `bench` for people. grading/timings lays out every timing table, this one too.

#include <cstdio>
#include <stdexcept>
#include <string>

#include "app/bench/python.hpp"
#include "app/bench/results.hpp"

namespace life::app {

void print_table(const Sweep& sweep, const std::string& format) {
  std::FILE* presenter = start_python("grading.timings.__main__", {format}, "w");
  if (presenter != nullptr) std::fputs(as_json(sweep).c_str(), presenter);
  if (presenter != nullptr && pclose(presenter) == 0) return;
  throw std::runtime_error("the table needs Python 3.10 or newer; --format json and csv do not");
}

}  // namespace life::app
