// For lessons that were written against release 0.2.0.
#pragma once

#include "checks/life/boards.hpp"
