#pragma once

#include "app/command.hpp"

namespace life::app {

Command bench_command();

}  // namespace life::app
