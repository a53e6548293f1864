#include "app/run/run.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <limits>
#include <memory>
#include <stdexcept>
#include <thread>
#include <utility>

#include "app/engine.hpp"
#include "app/memory.hpp"
#include "app/option_values.hpp"
#include "app/run/filming.hpp"
#include "app/run/ranks.hpp"
#include "app/run/stepper.hpp"
#include "app/run/strip.hpp"
#include "app/terminal.hpp"
#include "app/world.hpp"
#include "life/part_two.hpp"
#include "worker/protocol.hpp"

namespace life::app {
namespace {

// On an H100, lesson 14b's kernel is the faster below this, and lesson 14's above.
constexpr std::int64_t most_cells_of_a_small_board = 85'000'000;

struct RunChoices {
  WorldChoices world;
  EngineChoices engine;
  bool cpu_only = false;
  FilmChoices film;
  std::int64_t generations = 0;
  std::optional<std::filesystem::path> output;
};

std::string describe_census(const Census& census) {
  std::string line = "its census: population " + std::to_string(census.population) +
                     "; cells with 0 to 8 live neighbours:";
  for (const std::uint64_t cells : census.histogram) line += " " + std::to_string(cells);
  return line;
}

std::string describe_run(const Engine& engine, int ranks, std::int64_t generations,
                         std::chrono::nanoseconds time) {
  std::string ran = "ran " + engine.description();
  if (ranks > 1) ran += " with " + std::to_string(ranks) + " ranks";
  if (generations == 0) return ran;
  if (engine.is_emulated()) return ran + " (not timed: only a GPU can tell its speed)";
  return ran + " in " + duration_text(time) + ", " +
         duration_text(std::chrono::duration<double>(time) / generations) + " per generation";
}

int cores_for_one_of(const Ranks& ranks) {
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / ranks.count_on_machine;
  return ranks.count == 1 ? usable_cores() : std::clamp(share, 1, usable_cores());
}

// One rank's part in a run. Rank 0 writes all files and all output.
class Run {
 public:
  // All that can go wrong with the user's choices does so here, where no rank waits for another.
  Run(const RunChoices& choices, WorldPlan plan, Ranks& ranks)
      : choices_(choices),
        ranks_(ranks),
        engines_(find_engines(choices.engine, cores_for_one_of(ranks))),
        engine_(&engines_.all[engines_.chosen]),
        division_{plan.config(), ranks.count},
        rule_(plan.rule()),
        film_(plan_film(choices.film, plan.size(), plan.edges(), choices.generations)) {
    if (engine_->analyses && is_shared()) {
      throw std::runtime_error(engine_->label +
                               " cannot be shared among ranks, since its census is of the whole "
                               "board; run it without mpirun");
    }
    status_->set_generation(0, choices.generations);
    if (film_) film_->view.is_counted_by_engine = film_->view.heat_map && engine_->analyses;
    const Rows held = division_.held_rows(ranks.rank);
    require_room({plan.size().width, held.count});
    warnings_ = plan.warnings();
    World world = std::move(plan).build(held);
    start_engine(world);
    strip_.emplace(ranks, division_, std::move(world.board), *simulation_);
  }

  void open_files() {
    if (ranks_.rank != 0) return;
    // The folder of frames first, since the other files may be meant to go in it.
    if (film_) recorder_.emplace(start_recording(choices_.film, film_as_recorded(*film_)));
    if (choices_.output) output_.emplace(*choices_.output);
    for (const std::string& warning : warnings_) print_warning(warning);
    if (const auto warning = output_ ? output_->warning_for(division_.board, rule_) : std::nullopt)
      print_warning(*warning);
  }

  void play() {
    Stepper stepper(*strip_, choices_.generations, *status_);
    for (int frame = 0; film_ && frame < film_->frame_count; ++frame) {
      stepper.advance_to(frame * film_->every);
      record_frame(film_->view);
    }
    if (recorder_) recorder_->finish();
    stepper.advance_to(choices_.generations);
    strip_->fetch();
    std::optional<Census> census;
    if (engine_->analyses) census = dynamic_cast<AnalysedSimulation&>(*simulation_).census();
    status_->set("writing the board");
    if (choices_.output) save_board();
    const std::int64_t population = strip_->population();
    status_.reset();
    strip_.reset();
    simulation_.reset();  // A lesson may have last words, and the population must be the last line.
    if (ranks_.rank == 0) report(stepper.time_spent(), census, population);
  }

 private:
  bool is_shared() const { return ranks_.count > 1; }

  // Of a shared board, only the rows in the picture come together.
  Film film_as_recorded(Film film) const {
    if (is_shared()) film.view.cells.y = 1;
    return film;
  }

  void require_room(Size held) const {
    const Size whole{division_.board.width, division_.board.height};
    const double bytes = engine_->bytes_needed(held);
    if (is_shared() || !film_) require_memory(bytes, whole, ranks_.count_on_machine);
    if (!film_ || ranks_.rank != 0) return;
    const Size drawn = is_shared() ? Size{whole.width, film_->view.cells.height + 2} : whole;
    const double gathered = is_shared() ? static_cast<double>(drawn.area()) / 8 : 0;
    const auto recorded = static_cast<double>(image::Recorder::bytes_needed(drawn, film_->view));
    try {
      require_memory(bytes + gathered + recorded, whole);
    } catch (const std::runtime_error& error) {
      if (!is_shared()) throw;
      throw std::runtime_error(std::string(error.what()) + "; --crop can draw fewer rows");
    }
  }

  // The GPU is only a faster way to the same board, so a world that it cannot take runs on the CPU.
  void start_engine(const World& world) {
    // The kernel for small boards cannot trade a halo without moving all its cells.
    const bool is_small = world.size().area() <= most_cells_of_a_small_board && !is_shared();
    const auto tuned = is_small && engines_.tuned_for_small_boards ? engines_.tuned_for_small_boards
                                                                   : engines_.tuned;
    if (tuned && !choices_.engine.lesson && !choices_.cpu_only && world.rule == conway) {
      try {
        simulation_ = engines_.all[*tuned].start(world.config(), world.rule, /*stop=*/{});
        engine_ = &engines_.all[*tuned];
        return;
      } catch (const std::runtime_error& error) {
        const std::string reason = error.what();
        print_warning(reason.substr(0, reason.rfind("; see ./course check")) + "; using the CPU");
      }
    }
    simulation_ = engine_->start(world.config(), world.rule, /*stop=*/{});
  }

  void record_frame(const image::View& view) {
    strip_->fetch();
    if (is_shared()) {
      const Board drawn = strip_->gather_with_border({view.cells.y, view.cells.height});
      if (recorder_) recorder_->add(drawn);
    } else if (view.is_counted_by_engine) {
      const std::uint8_t* counts = dynamic_cast<AnalysedSimulation&>(*simulation_).heat_map();
      recorder_->add(strip_->held(), {counts, counts + strip_->held().cell_count()});
    } else {
      recorder_->add(strip_->held());
    }
  }

  void save_board() {
    const auto send_all = [&](const patterns::RowSink& sink) {
      strip_->send_to_first_rank({0, division_.board.height}, sink);
    };
    output_ ? output_->save(send_all, division_.board, rule_) : send_all({});
  }

  void report(std::chrono::nanoseconds time, const std::optional<Census>& census,
              std::int64_t population) const {
    std::printf("board %s\n", describe(division_.board, rule_).c_str());
    std::puts(describe_run(*engine_, ranks_.count, choices_.generations, time).c_str());
    if (census) std::puts(describe_census(*census).c_str());
    if (film_) std::puts(describe_result(choices_.film, *film_).c_str());
    if (choices_.output) std::printf("wrote the board to %s\n", choices_.output->c_str());
    std::puts(closing_line(choices_.generations, population).c_str());
  }

  const RunChoices& choices_;
  Ranks& ranks_;
  Engines engines_;
  const Engine* engine_;
  Division division_;
  Rule rule_;
  std::optional<Film> film_;
  std::vector<std::string> warnings_;
  std::unique_ptr<StatusLine> status_ = std::make_unique<StatusLine>(ranks_.rank == 0);
  std::unique_ptr<Simulation> simulation_;
  std::optional<Strip> strip_;
  std::optional<image::Recorder> recorder_;
  std::optional<WorldFile> output_;
};

// Returns whether it worked on every rank. If not, the first that failed throws its error, so that
// it is shown once.
template <typename Step>
bool works_everywhere(Ranks& ranks, const Step& step) {
  std::exception_ptr error;
  try {
    step();
  } catch (const std::exception&) {
    error = std::current_exception();
  }
  const std::vector<std::string> outcomes = ranks.pool(error ? "failed" : "");
  const auto first = std::ranges::find(outcomes, "failed");
  if (first - outcomes.begin() == ranks.rank) std::rethrow_exception(error);
  return first == outcomes.end();
}

void run_on(Ranks& ranks, const RunChoices& choices, WorldPlan plan) {
  std::optional<Run> run;
  if (!works_everywhere(ranks, [&] { run.emplace(choices, std::move(plan), ranks); })) return;
  if (!works_everywhere(ranks, [&] { run->open_files(); })) return;
  try {
    run->play();
  } catch (const std::exception& error) {
    if (ranks.count == 1) throw;
    run.reset();  // This removes unfinished files.
    print_problem("rank " + std::to_string(ranks.rank) + ": " + error.what());
    ranks.abort();
  }
}

int run(const RunChoices& choices) {
  const std::unique_ptr<Ranks> ranks = join_ranks();
  std::optional<WorldPlan> plan;
  const auto make_plan = [&] {
    if (choices.cpu_only && choices.engine.lesson)
      throw std::runtime_error("--cpu and --lesson cannot be used together");
    if (choices.engine.solution && !choices.engine.lesson)
      throw std::runtime_error("--solution needs --lesson");
    StatusLine status(ranks->rank == 0);
    status.set_generation(0, choices.generations);
    plan.emplace(choices.world);
  };
  if (!works_everywhere(*ranks, make_plan)) return 0;

  if (ranks->count > 1) {
    setenv(worker::gpu_turn_variable, std::to_string(ranks->rank_on_machine).c_str(), 1);
  }
  if (plan->size().height >= ranks->count) {
    run_on(*ranks, choices, std::move(*plan));
  } else if (ranks->rank == 0) {
    Ranks alone;
    run_on(alone, choices, std::move(*plan));
  }
  return 0;
}

}  // namespace

Command run_command() {
  const auto choices = std::make_shared<RunChoices>();
  Command command{
      .name = "run",
      .summary = "Simulate a pattern or a random soup, and write pictures of it",
      .example = "--pattern gosper-gun --size 96x64 --generations 120 --frames frames",
      .options = world_options(choices->world),
      .run = [choices] { return run(*choices); },
  };
  command.options.push_back({"--generations", "N", "How many generations to run",
                             [choices](const std::string& text) {
                               choices->generations = to_whole_number(
                                   text, 0, std::numeric_limits<std::int64_t>::max());
                             },
                             /*required=*/true});
  command.add(engine_options(choices->engine));
  command.options.push_back({"--cpu", "", "Use the CPU engine even if there is a GPU",
                             [choices](const std::string&) { choices->cpu_only = true; }});
  command.add(film_options(choices->film));
  command.options.push_back(
      {"--output", "FILE", "Write the last generation, as .rle or .cells",
       [choices](const std::string& text) { choices->output = to_path(text); }});
  return command;
}

}  // namespace life::app
