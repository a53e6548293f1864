#include "checks/life/wrong_board.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "checks/life/assigned.hpp"
#include "checks/session.hpp"
#include "image/png.hpp"

namespace life::checks {
namespace {

Board wrong_cells(const Comparison& comparison) {
  const StoredBoard& actual = comparison.actual;
  if (actual.unwritten) return *actual.unwritten;
  Board wrong = comparison.expected;
  for (std::size_t i = 0; i < wrong.word_count(); ++i) wrong.row(0)[i] ^= actual.cells.row(0)[i];
  if (wrong.contains(actual.rows.bad_x, actual.rows.bad_y) && actual.rows.bad_value != 0) {
    wrong.set(actual.rows.bad_x, actual.rows.bad_y, true);
  }
  return wrong;
}

std::pair<int, int> first_cell(const Board& cells) {
  for (int y = 0; y < cells.height(); ++y) {
    for (int x = 0; x < cells.width(); ++x) {
      if (cells.get(x, y)) return {x, y};
    }
  }
  return {0, 0};
}

const char* state(bool alive) { return alive ? "alive" : "dead"; }

std::string describe_cell(const Comparison& comparison, int x, int y) {
  const Board& previous = comparison.previous;
  const StoredBoard& actual = comparison.actual;
  std::string found = state(actual.cells.get(x, y));
  if (actual.rows.bad_value != 0 && actual.rows.bad_x == x && actual.rows.bad_y == y) {
    found = text("the number ", actual.rows.bad_value);
  }
  if (actual.unwritten) found = "uninitialised";
  const int count = assigned().count(previous, x, y, comparison.edges);
  const std::array<std::string, 3> remarks{
      text("Cell x = ", x, ", y = ", y, actual.rows.bad_value != 0 ? "" : ", the first wrong one,",
           " is in the middle."),
      text("It was ", state(previous.get(x, y)), ", with ",
           assigned().is_conways() ? counted(count, "live neighbour") : text("a count of ", count),
           "."),
      text("Expected: ", state(comparison.expected.get(x, y)), ". Yours: ", found, ".")};

  const bool wraps = comparison.edges == Edges::wrap;
  std::string picture;
  for (int dy = -1; dy <= 1; ++dy) {
    picture += "  ";
    for (int dx = -1; dx <= 1; ++dx) {
      const bool is_cell = wraps || previous.contains(x + dx, y + dy);
      const bool alive = previous.get((x + dx + previous.width()) % previous.width(),
                                      (y + dy + previous.height()) % previous.height());
      picture += !is_cell ? "~ " : alive ? "O " : ". ";
    }
    picture += text("  ", remarks[dy + 1], "\n");
  }
  return text(picture, "  (O alive, . dead", wraps ? "; the edges wrap" : ", ~ off the board",
              "; as it was one generation earlier)");
}

// Returns the line that tells of it, or nothing if an earlier check has drawn its own.
std::string draw_difference(const Comparison& comparison, const Board& wrong) {
  if (std::exchange(session().has_drawn, true)) return "";
  // The two colours of a wrong cell are from Okabe and Ito's colour-blind-safe set.
  constexpr image::Rgb dead{255, 255, 255}, alive{200, 200, 200}, missing{0, 114, 178},
      extra{230, 159, 0}, unwritten{0, 0, 0};
  const int scale = std::clamp(1200 / std::max(wrong.width(), wrong.height()), 1, 32);
  image::Image picture(wrong.width() * scale, wrong.height() * scale);
  for (int y = 0; y < wrong.height(); ++y) {
    for (int x = 0; x < wrong.width(); ++x) {
      const bool expected = comparison.expected.get(x, y);
      image::Rgb colour = expected ? alive : dead;
      if (wrong.get(x, y))
        colour = comparison.actual.unwritten ? unwritten : expected ? missing : extra;
      picture.fill({x * scale, y * scale, scale, scale}, colour);
    }
  }
  image::write_png(session().picture, picture);
  return text("\n\nPicture: ", session().picture_shown, "\n  (",
              comparison.actual.unwritten ? "black is uninitialised"
                                          : "blue should be alive, orange should be dead",
              "; grey and white are right)");
}

// Right programs raise suspicions too, so one is blamed only with evidence. For an uninitialised
// read there is an experiment: run again with other garbage, and see whether the board changes.
const Diagnosis* guilty_suspect(const Trial& trial, const Comparison& comparison) {
  if (const Diagnosis* overrun = trial.find("index-outside-array")) return overrun;
  if (comparison.actual.unwritten) return nullptr;
  const Diagnosis* junk = trial.find("unwritten-shared-read");
  if (junk != nullptr && trial.find("barrier-skipped") != nullptr)
    junk = trial.find("barrier-skipped");
  if (junk == nullptr) junk = trial.find("unwritten-read");
  if (junk == nullptr) junk = trial.find("unwritten-host-read");
  if (junk != nullptr && trial.replay({.zero_new_memory = true}) != trial.replay({})) return junk;
  return trial.find("shuffle-from-inactive-lane");
}

Finding find_cause(const Comparison& comparison, const Board& wrong) {
  std::optional<Finding> shape;
  if (const auto found = find_error_shape(comparison, wrong)) {
    shape = {found->cause, text(found->where, " ", found->advice)};
  }
  if (comparison.actual.unwritten) {
    const bool all = wrong.population() == wrong.cell_count();
    return {"cells-not-written",
            all ? "They are all uninitialised: nothing has written to this buffer since it was "
                  "allocated."
                : "They are uninitialised: nothing has written to them since their buffer was "
                  "allocated. " +
                      (shape ? shape->explanation
                             : "Check the loops, or the launch and each thread's x and y: is every "
                               "cell reached, and written whether alive or dead?")};
  }
  if (comparison.actual.rows.bad_value != 0) {
    return {"not-a-cell-value", "A cell is 0 or 1, because the next generation adds them up."};
  }
  if (comparison.generation == 0) {
    return {
        "load-and-store-differ",
        "No generation was run, so store() should give back what load() was given. Do both use "
        "the same buffer, offset, stride and size, and does advance(0) leave the buffers alone?"};
  }
  if (const std::optional<Finding> version = find_wrong_version(comparison)) return *version;
  const std::optional<Finding> method = find_wrong_method(comparison);
  // Where cells were left out says more than that they were.
  if (method && !(shape && method->cause == "stale-cells")) return *method;
  return shape.value_or(
      Finding{"wrong-board", comparison.is_leap()
                                 ? text("One call of advance() ran all ", comparison.generation,
                                        " generations, so the error may have begun in any of them.")
                                 : ""});
}

std::string shape(const cuda_emulator::Extent& extent) {
  return extent[1] * extent[2] == 1 ? text(extent[0])
                                    : text(extent[0], " x ", extent[1] * extent[2]);
}

}  // namespace

std::vector<cuda_emulator::Witness> launches_in(const Trace& trace, std::size_t most) {
  std::set<std::string> seen;
  std::vector<cuda_emulator::Witness> launches;
  for (const cuda_emulator::Operation& kernel : trace.operations) {
    const bool is_kernel = kernel.kind == cuda_emulator::OperationKind::kernel;
    if (!is_kernel || !seen.insert(kernel.name).second) continue;
    const char* blocks = cuda_emulator::volume(kernel.grid) == 1 ? " block of " : " blocks of ";
    launches.push_back(
        {text(kernel.name, " gets ", shape(kernel.grid), blocks, shape(kernel.block), " threads"),
         kernel.site});
  }
  return launches.size() <= most ? launches : std::vector<cuda_emulator::Witness>{};
}

Mistake explain_wrong_board(const Trial& trial, const Comparison& first_seen) {
  // Experiments take time, and only the first mistake is shown.
  const bool looks_further = !session().on_gpu && !session().has_drawn;
  const bool is_unexplained =
      looks_further && find_cause(first_seen, wrong_cells(first_seen)).cause == "wrong-board";
  const std::optional<Finding> stale =
      is_unexplained || (looks_further && trial.follows_another_simulation())
          ? find_stale_state(trial, first_seen)
          : std::nullopt;
  const Comparison comparison =
      is_unexplained && !stale ? shortest_wrong_leap(trial).value_or(first_seen) : first_seen;
  const Board wrong = wrong_cells(comparison);
  // Only the first value that is no cell is reported, so those cannot be counted.
  const bool uncounted = comparison.actual.rows.bad_value != 0 && !comparison.actual.unwritten;
  const worker::RowFindings& rows = comparison.actual.rows;
  const bool shows_bad_value = uncounted && wrong.contains(rows.bad_x, rows.bad_y);
  const auto [x, y] = shows_bad_value ? std::pair{rows.bad_x, rows.bad_y} : first_cell(wrong);
  const std::string headline = text("Wrong board at generation ", comparison.generation, ": ",
                                    uncounted ? "some" : text(wrong.population()), " of the ",
                                    wrong.width(), " x ", wrong.height(), " cells");
  const std::string cell = comparison.generation == 0
                               ? text("  The first wrong cell is x = ", x, ", y = ", y, ".")
                               : describe_cell(comparison, x, y);
  const std::string evidence = cell + draw_difference(comparison, wrong);
  if (stale) return Mistake(stale->cause, headline, stale->explanation).with(evidence);
  if (const Diagnosis* suspect = guilty_suspect(trial, comparison)) {
    const std::optional<Shape> shape = find_error_shape(comparison, wrong);
    return Mistake(*suspect).with(wrapped(headline + ". " + (shape ? shape->where : "")) + "\n" +
                                  evidence);
  }
  Finding finding = find_cause(comparison, wrong);
  if (finding.cause == "wrong-board" ||
      (finding.cause == "wrong-at-edges" && assigned().is_conways())) {
    const bool is_one_step = comparison.generation == 1;
    const Board more =
        looks_further && is_one_step ? with_errors_on_other_soups(trial, wrong) : wrong;
    const std::string left_out = what_was_left_out(trial, comparison, wrong);
    if (const std::optional<Shape> shape = find_error_shape(comparison, more)) {
      finding = {shape->cause,
                 text(shape->where, " ", left_out.empty() ? shape->advice : left_out)};
    } else if (!left_out.empty()) {
      finding.explanation = left_out;
    }
  }
  if (is_unexplained && finding.cause == "wrong-board" && comparison.is_leap() &&
      comparison.generation <= longest_leap_tried) {
    finding.explanation =
        text("No shorter call than advance(", comparison.generation,
             ") goes wrong like this. How many generations does each of its launches run, "
             "and is every halo or margin at least that deep?");
  }
  const bool may_be_the_grid = finding.cause == "cells-not-written" ||
                               finding.cause == "remainder-wrong" ||
                               finding.cause == "last-cells-missed";
  return Mistake(finding.cause, headline, finding.explanation,
                 may_be_the_grid ? launches_in(trial.trace(), 1)
                                 : std::vector<cuda_emulator::Witness>{})
      .with(evidence);
}

}  // namespace life::checks
