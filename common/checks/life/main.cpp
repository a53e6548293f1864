// lesson-checks: the runner, for lessons whose exercise is a board of Life.
#include "checks/counts.hpp"
#include "checks/life/assigned.hpp"
#include "checks/life/measurement.hpp"
#include "checks/runner.hpp"
#include "checks/session.hpp"

namespace life::checks {
namespace {

// The counts that every CUDA lesson has, from the largest run that its checks measured.
void show_usual_counts() {
  const Measurement* run = Measurement::largest();
  if (run == nullptr || run->tally().launches == 0) return;
  if (!session().counted_on.empty()) return;  // The lesson is about other kernels.
  const worker::Tally& tally = run->tally();
  const auto show_per_cell = [&](const std::string& title, std::uint64_t count) {
    show_count(title + " a cell", static_cast<double>(count) / run->cell_updates());
  };
  show_count("launches", static_cast<double>(tally.launches));
  show_per_cell("threads", tally.threads);
  show_per_cell("global loads", tally.kernels.global_loads);
  show_per_cell("global bytes", tally.global_bytes());
  show_per_cell("shared loads", tally.kernels.shared_loads);
  show_per_cell("shuffles", tally.kernels.shuffles);
  show_per_cell("bytes copied", tally.bytes_transferred());
  show_per_cell("pageable bytes copied", tally.pageable_bytes);
  show_count("device bytes held a cell",
             static_cast<double>(run->trace().peak_device_bytes) / run->cells());
  session().counted_on = text(run->board().width(), " x ", run->board().height(), " cells, ",
                              counted(run->generations(), "generation"));
}

class LifeExercise final : public Exercise {
 public:
  Platform start() override {
    const worker::Reply greeting = Trial::describe_platform();
    if (greeting.outcome == worker::Outcome::threw) return {.unusable = greeting.message};
    return {.name = greeting.message};
  }

  // Or a copy with one slip in it would still earn all that does not depend on the board.
  bool is_the_assigned_task() override {
    try {
      if (!assigned().is_conways()) Measurement::of().require_mostly_life();
      return true;
    } catch (const Mistake&) {
      return false;
    }
  }

  void finish() override {
    Trial::finish_platform();
    show_usual_counts();
  }
};

}  // namespace
}  // namespace life::checks

int main(int count, char** arguments) {
  life::checks::LifeExercise exercise;
  return life::checks::run_checks(count, arguments, exercise);
}
