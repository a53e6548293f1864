// The `life` program: reads the command line, runs a command, and turns errors into one line.
#include <CLI/CLI.hpp>

#include <cstdio>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

#include "app/bench/bench.hpp"
#include "app/build_facts.hpp"
#include "app/command.hpp"
#include "app/interrupts.hpp"
#include "app/run/run.hpp"
#include "app/terminal.hpp"
#include "app/view/view.hpp"

namespace life::app {
namespace {

constexpr int failed = 1;
constexpr int bad_usage = 2;

std::vector<Command> all_commands() {
  return {
      run_command(),
      view_command(),
      bench_command(),
  };
}

void add_option(CLI::App& parser, const Option& option) {
  const auto take = [&option](const std::string& text) {
    try {
      option.take(text);
    } catch (const std::invalid_argument& expected) {
      throw CLI::ValidationError(option.name + " takes " + expected.what() + ", not \"" + text +
                                 "\"");
    } catch (const std::runtime_error& refusal) {
      throw CLI::ValidationError(option.name, refusal.what());
    }
  };
  if (option.value.empty()) {
    parser.add_flag_callback(
        option.name, [take] { take(""); }, option.help);
  } else {
    parser.add_option_function<std::string>(option.name, take, option.help)
        ->type_name(option.value)
        ->required(option.required);
  }
}

int parse_and_run(int argc, char** argv) {
  const std::vector<Command> commands = all_commands();
  CLI::App parser("Conway's Game of Life, from the CUDA Life course", "life");
  parser.set_version_flag("--version", "life " LIFE_VERSION);
  parser.require_subcommand(0, 1);
  parser.get_formatter()->column_width(26);
  for (const Command& command : commands) {
    CLI::App& subparser = *parser.add_subcommand(command.name, command.summary);
    subparser.footer("example: ./course " + command.name + " " + command.example);
    for (const Option& option : command.options) add_option(subparser, option);
  }

  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success& request) {  // --help or --version
    return parser.exit(request);
  } catch (const CLI::ParseError& error) {
    print_problem(error.what());
    return bad_usage;
  }
  for (const Command& command : commands) {
    if (parser.got_subcommand(command.name)) return command.run();
  }
  print_problem("a command is needed; `life --help` lists them");
  return bad_usage;
}

int run_program(int argc, char** argv) {
  clean_up_on_interrupt();
  try {
    const int status = parse_and_run(argc, argv);
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::bad_alloc&) {
    print_problem("out of memory; try a smaller board");
  } catch (const std::exception& error) {
    yield_to_interrupt();
    print_problem(error.what());
  }
  return failed;
}

}  // namespace
}  // namespace life::app

int main(int argc, char** argv) { return life::app::run_program(argc, argv); }
