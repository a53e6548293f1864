#pragma once

#include "app/command.hpp"

namespace life::app {

// `life view`: a window in which to draw a world and watch it.
Command view_command();

}  // namespace life::app
