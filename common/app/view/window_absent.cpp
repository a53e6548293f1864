// Takes the place of window.cpp where SDL2 is not installed.
#include <stdexcept>

#include "app/view/window.hpp"

namespace life::app {

void run_window(Viewer& /*viewer*/, std::size_t /*first_engine*/) {
  throw std::runtime_error(
      "this program was built without SDL2; `./course view` installs it and builds again");
}

}  // namespace life::app
