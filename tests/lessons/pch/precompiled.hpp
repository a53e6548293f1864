// What nearly every lesson's checks include. It is compiled once for them all.
#include "checks/life/boards.hpp"
#include "checks/life/gpu_habits.hpp"
