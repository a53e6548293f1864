// Runs a module of the course's Python package.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace life::app {

// As popen does, with `mode` "r" or "w". Null if it cannot be started.
std::FILE* start_python(const std::string& module, const std::vector<std::string>& arguments,
                        const char* mode);

}  // namespace life::app
