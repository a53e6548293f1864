// Meson precompiles these for the emulator's own build. Each file still names what it uses.
#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emulator/format.hpp"
