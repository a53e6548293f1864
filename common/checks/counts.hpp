// What a student is shown beside the solution's figures, after a pass. No verdict depends on it.
#pragma once

#include <string>

namespace life::checks {

// For a count that is particular to one lesson. Of several with one title, the first is kept.
void show_count(const std::string& title, double value);

}  // namespace life::checks
