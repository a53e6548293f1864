#pragma once

#include "app/view/viewer.hpp"

namespace life::app {

// Shows the viewer in a window until the user quits. Throws std::runtime_error if there is no
// display, or if the program was built without SDL2.
void run_window(Viewer& viewer, std::size_t first_engine);

}  // namespace life::app
