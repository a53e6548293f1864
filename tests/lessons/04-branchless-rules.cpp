#include <algorithm>
#include <map>

#include "checks/life/boards.hpp"
#include "checks/life/gpu_habits.hpp"
#include "checks/source_lines.hpp"
#include "life/soup.hpp"

namespace life::checks {
namespace {

using Paths = std::map<std::uint32_t, std::uint64_t>;

Paths paths_on(const Board& board) {
  Trial trial({.record_paths = true});
  trial.start(board.width(), board.height());
  trial.load(board);
  trial.advance(1);
  Paths paths;
  for (const cuda_emulator::PathMark& mark : trial.trace().paths)
    paths[mark.address] += mark.visitors;
  return paths;
}

// The code that is not run by the same threads, equally often, on both boards.
std::vector<std::uint32_t> differences(Paths one, const Paths& other) {
  for (const auto& [address, visitors] : other) one[address] -= visitors;
  std::vector<std::uint32_t> addresses;
  for (const auto& [address, difference] : one) {
    if (difference != 0) addresses.push_back(address);
  }
  return addresses;
}

// A function that is only called from a branch differs too, but the branch is what must go. It is
// in the code that both boards reach, so the nearest address before it is common to both.
cuda_emulator::Site branch_among(const std::vector<std::uint32_t>& different, const Paths& paths) {
  const std::vector<int> lines = students_lines(different);
  cuda_emulator::Site site;
  for (std::size_t i = 0; i < different.size(); ++i) {
    const auto after = paths.lower_bound(different[i]);
    const bool follows_common_code =
        after != paths.begin() &&
        !std::binary_search(different.begin(), different.end(), std::prev(after)->first);
    if (lines[i] != 0 && follows_common_code) site.push_back(different[i]);
  }
  return site.empty() ? different : site;
}

LESSON_PLAYS_LIFE(Lesson04, correctness(2))

LESSON_CHECK(Lesson04, Branchless, new_idea(technique(9)),
             "TODO 1: no thread's path depends on the cells") {
  Measurement::of().require_mostly_life();
  const Board random = soup(67, 45);
  const Paths usual = paths_on(random);
  if (usual.empty()) throw Mistake("no-kernel", "No kernel is launched", "");
  for (const Board& other : {soup(67, 45, 1), Board(67, 45), random_soup(67, 45, 1, 0)}) {
    const std::vector<std::uint32_t> different = differences(usual, paths_on(other));
    if (different.empty()) continue;
    throw Mistake(
        "branch-on-cell-values", "A thread's path depends on what the cells hold",
        "In this exercise if, ?:, && and || all count as branches, and so does a loop "
        "whose length varies. A comparison is already 0 or 1: combine those with & and |. "
        "Branches on a thread's position, such as the bounds tests, may stay, but keep cells out "
        "of their && and ||: write inside ? cell : 0.",
        {{"code runs for some boards and not for others", branch_among(different, usual)}});
  }
}

LESSON_WORKS_ON_THE_DEVICE(Lesson04, technique(1), usual_board)
LESSON_CLEANS_UP_AND_CHECKS_ERRORS(Lesson04, technique(1))

}  // namespace
}  // namespace life::checks
