// Was the board computed on the device? No count can settle that, since the host may convert cells
// and a kernel may be a decoy. So these checks make experiments.
#include <algorithm>
#include <array>
#include <utility>

#include "checks/life/assigned.hpp"
#include "checks/life/boards.hpp"
#include "checks/life/gpu_habits.hpp"
#include "checks/session.hpp"

namespace life::checks {
namespace {

[[noreturn]] void computed_on_host(const std::string& evidence) {
  throw Mistake("computed-on-host", "The host computes the next generation, or part of it",
                evidence + " Counting and the rule both belong in a kernel.");
}

// With no kernels, a board that depends on them cannot have its births and its deaths right.
void require_dependence_on_kernels(const Measurement& measurement) {
  const std::optional<Board> result = measurement.experiment({.kernels_to_run = 0});
  if (!result) return;
  const Board& before = measurement.board();
  const Board after = expected_after(before, 1);
  std::array<double, 2> changes{};
  std::array<double, 2> made{};
  for (int y = 0; y < before.height(); ++y) {
    for (int x = 0; x < before.width(); ++x) {
      if (before.get(x, y) == after.get(x, y)) continue;
      const int is_birth = after.get(x, y) ? 1 : 0;
      changes[is_birth] += 1;
      made[is_birth] += result->get(x, y) == after.get(x, y) ? 1 : 0;
    }
  }
  // Garbage or a constant gets these two shares to add up to 1, and Life to 2.
  if (made[0] / changes[0] + made[1] / changes[1] > 1.25) {
    computed_on_host(
        "The grader made every launch do nothing, and the board advanced all the same.");
  }
}

// The kernels run for one board and not for the next, so the device still holds its results for the
// first. A host that applies the rule itself then mixes those counts with the second board's cells.
void require_rule_on_device(const Measurement& measurement) {
  const Board& first = measurement.board();
  const Board second = soup(first.width(), first.height(), 1);
  Trial trial({.kernels_to_run = static_cast<int>(measurement.tally().launches)});
  Board result;
  try {
    trial.start(first.width(), first.height());
    for (const Board* board : {&first, &second}) {
      trial.load(*board);
      trial.advance(1);
    }
    result = trial.store().cells;
  } catch (const Mistake&) {
    return;  // Stale results are nonsense, which a lesson has every right to object to.
  }
  // This is what a right answer gives. Under a rule that needs only the sum of the count and the
  // cell, such as B257/S146, it is also one of the mixtures.
  if (result == expected_after(first, 1)) return;
  for (const bool counts_include_centre : {false, true}) {
    Board mixed = second;
    for (int y = 0; y < first.height(); ++y) {
      for (int x = 0; x < first.width(); ++x) {
        const int change = static_cast<int>(first.get(x, y)) - static_cast<int>(second.get(x, y));
        const int count =
            assigned().count(first, x, y, Edges::dead) + (counts_include_centre ? change : 0);
        mixed.set(x, y, assigned().rule.next(second.get(x, y), std::max(count, 0)));
      }
    }
    if (result == mixed) computed_on_host("It downloads counts, and applies the rule itself.");
  }
}

// The place in the host's code that stores most, of those that store less than a board.
std::vector<cuda_emulator::Witness> host_store_in(const Trace& step, std::int64_t cells) {
  const cuda_emulator::Resource* most = nullptr;
  for (const cuda_emulator::Resource& store : step.host_stores) {
    if (std::cmp_less(store.bytes, cells) && (most == nullptr || store.bytes > most->bytes))
      most = &store;
  }
  if (most == nullptr) return {};
  return {{"the host stores cells", most->site}};
}

// With no kernels, a cell that comes out right on board after board is the host's own work.
void require_every_cell_from_kernels() {
  // Luck is right about twice in three. The sides leave a remainder after any usual block.
  constexpr int beyond_luck = 64;
  constexpr Size size{67, 19};
  std::vector<std::pair<int, int>> suspects;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) suspects.emplace_back(x, y);
  }
  Board was_born(size.width, size.height);
  Trace step;
  try {
    Trial trial({.kernels_to_run = 0, .follow_data = true});
    trial.start(size.width, size.height);
    for (int round = 0; round < beyond_luck && !suspects.empty(); ++round) {
      const Board board = soup(size.width, size.height, round);
      trial.load(board);
      trial.advance(1);
      step = trial.last_reply().trace;
      const Board actual = trial.store().cells;
      const Board expected = expected_after(board, 1);
      std::erase_if(suspects, [&](auto at) {
        return actual.get(at.first, at.second) != expected.get(at.first, at.second);
      });
      for (const auto& [x, y] : suspects) {
        if (expected.get(x, y) && !board.get(x, y)) was_born.set(x, y, true);
      }
    }
  } catch (const Mistake&) {
    return;  // With no kernels the results are nonsense, which a lesson may object to.
  }
  std::erase_if(suspects, [&](auto at) { return !was_born.get(at.first, at.second); });
  if (suspects.empty()) return;
  throw Mistake("partly-on-host",
                text("The host computes ", suspects.size(), " of the ", size.width, " x ",
                     size.height, " cells"),
                text("The grader made every launch do nothing, and those still came out right on ",
                     beyond_luck, " boards. The first is x = ", suspects[0].first,
                     ", y = ", suspects[0].second,
                     ". The kernel must compute every cell, the edges and the remainder too."),
                host_store_in(step, size.area()));
}

void require_kernels_at_other_sizes() {
  for (const Size size : {Size{7, 300}, Size{300, 7}, Size{12, 12}}) {
    Trial trial({.track_memory = false, .kernels_to_run = 0});
    const Board board = soup(size.width, size.height);
    try {
      trial.start(size.width, size.height);
      trial.load(board);
      trial.advance(1);
      if (trial.store().cells != expected_after(board, 1)) continue;
    } catch (const Mistake&) {
      continue;
    }
    throw Mistake("partly-on-host",
                  text("The host computes a board of ", size.width, " x ", size.height),
                  "The grader made every launch do nothing, and that board advanced all the same. "
                  "The kernel must take every size, the awkward ones too.");
  }
}

std::uint32_t digest_of_uploads(const Board& board) {
  Trial trial;
  trial.start(board.width(), board.height());
  trial.load(board);
  trial.advance(1);
  return trial.trace().upload_digest;
}

// Take four boards in which each cell is alive an even number of times. However cells are encoded,
// the four uploads then cancel under XOR, unless the host has combined cells with their neighbours.
void require_plain_uploads() {
  const Board first = soup(48, 36, 1);
  const Board second = soup(48, 36, 2);
  Board both = first;
  Board either = first;
  for (std::size_t i = 0; i < first.word_count(); ++i) {
    both.row(0)[i] &= second.row(0)[i];
    either.row(0)[i] |= second.row(0)[i];
  }
  const std::uint32_t of_first = digest_of_uploads(first);
  const std::uint32_t of_rest =
      digest_of_uploads(second) ^ digest_of_uploads(both) ^ digest_of_uploads(either);
  // Uploads that differ from run to run, such as addresses, prove nothing.
  if (of_first != of_rest && of_first == digest_of_uploads(first)) {
    computed_on_host("What it uploads is not the board but something worked out from it.");
  }
}

// The next blocking copy waits as well, so the board comes out right and no check can fail it.
void note_early_return(const Measurement& measurement) {
  if (!measurement.returned_early() || !measurement.trace().diagnoses.empty()) return;
  const Operation& last = measurement.step().back();
  session().note({"returns-early",
                  cuda_emulator::Severity::suspicion,
                  "advance() returns while the GPU may still be working",
                  {{"it last queues work", last.site}},
                  "Launches are asynchronous, so a host timer around it would measure the "
                  "queueing, and not the work. An error in a kernel would be blamed on some later "
                  "call. End with a checked cudaDeviceSynchronize()."});
}

}  // namespace

void keeps_kernels_in_device_memory(const Measurement& measurement) {
  for (const Operation& operation : measurement.step()) {
    // A flag or a counter in mapped memory is no board.
    if (static_cast<double>(operation.counts.host_accesses) < measurement.cells() / 1000) continue;
    throw Mistake("kernel-on-pinned-memory", "A kernel works on pinned host memory",
                  "That gives the right answer, but every load and store crosses PCIe, which has "
                  "far less bandwidth than device memory. Copy the board into device memory once, "
                  "and let the kernel work there.",
                  {launch_of(operation)});
  }
}

void computes_on_the_device(const Measurement& measurement) {
  measurement.require_mostly_life();
  if (measurement.tally().kernels.global_stores + measurement.tally().kernels.global_atomics == 0) {
    computed_on_host("No kernel writes anything.");
  }
  keeps_kernels_in_device_memory(measurement);
  try {
    require_dependence_on_kernels(measurement);
    require_rule_on_device(measurement);
    require_plain_uploads();
    require_every_cell_from_kernels();
    require_kernels_at_other_sizes();
  } catch (const Mistake&) {
    measurement.require_no_errors();  // A race can upload results too, and is then the true cause.
    throw;
  }
  shares_work_among_threads(measurement.step());
  note_small_blocks(*measurement.main_kernel());
  note_early_return(measurement);
}

}  // namespace life::checks
