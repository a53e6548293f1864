#include "checks/counts.hpp"

#include <algorithm>

#include "checks/session.hpp"

namespace life::checks {

void show_count(const std::string& title, double value) {
  std::vector<Count>& counts = session().counts;
  if (std::ranges::find(counts, title, &Count::title) == counts.end()) {
    counts.push_back({title, value});
  }
}

}  // namespace life::checks
