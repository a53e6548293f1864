#pragma once

#include "app/command.hpp"

namespace life::app {

// `life run`: simulates a world, and writes its pictures and its last generation.
Command run_command();

}  // namespace life::app
