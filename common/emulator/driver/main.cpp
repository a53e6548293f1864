// cuda-emulate: builds a CUDA program for the emulator, and runs it.
#include <fcntl.h>
#include <getopt.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <string>
#include <system_error>

#include "emulator/driver/build.hpp"
#include "emulator/format.hpp"
#include "emulator/report/settings.hpp"
#include "emulator/source/rewriter/rewrite.hpp"

namespace cuda_emulator::driver {
namespace {

constexpr const char* usage = R"(usage: cuda-emulate build FILE -o PROGRAM [OPTION...]
       cuda-emulate run FILE [OPTION...] [-- ARGUMENT...]
       cuda-emulate rewrite FILE -o OUTPUT

  -I FOLDER, -D NAME[=VALUE]   As for a compiler
  --unchecked                  Optimise, and watch no access to memory
  --debug                      Describe every variable, for a debugger
  --cache FOLDER               Keep precompiled headers there
  --compiler PROGRAM           The g++ to use
  --json FILE                  For run: write the findings there too
  --error-status N             For run: the status after an error (1); 0 keeps the program's own

For a process that hosts the program:
  --host LIBRARY               Link it in place of the reporter. It may hold main()
  --library LIBRARY            Link it as well
  --exports FILE               A version script that names what the host may call
  --temporaries STEM           Name the intermediate files so
  --emulator-sources FOLDER    Where the emulator's sources are, if they have moved

A build fails with 1 for a compile error, 2 for a refusal, 3 for a fault of the machine.
)";

enum Status { success = 0, compile_error = 1, refused = 2, machine_fault = 3, misused = 64 };

struct Misuse {
  std::string reason;
};

struct Request {
  std::string command;
  Build build;
  std::string json_file;
  std::string error_status;
  Words arguments;
  bool wants_help = false;
};

Request parse(int count, char** words) {
  Request request;
  Build& build = request.build;
  const auto valued = [](const char* name, int code) {
    return option{name, required_argument, nullptr, code};
  };
  const std::array options{option{"help", no_argument, nullptr, 'h'},
                           option{"unchecked", no_argument, nullptr, 'u'},
                           option{"debug", no_argument, nullptr, 'g'},
                           valued("library", 'l'),
                           valued("cache", 'c'),
                           valued("compiler", 'C'),
                           valued("json", 'j'),
                           valued("error-status", 'e'),
                           valued("host", 'H'),
                           valued("exports", 'x'),
                           valued("temporaries", 't'),
                           valued("emulator-sources", 's'),
                           option{}};
  Words operands;
  for (int code = 0;
       (code = getopt_long(count, words, "-ho:I:D:", options.data(), nullptr)) >= 0;) {
    switch (code) {
      case 1: operands.emplace_back(optarg); break;
      case 'h': request.wants_help = true; return request;
      case 'o': build.program = optarg; break;
      case 'I': build.preprocessor_flags.push_back(fmt::format("-I{}", optarg)); break;
      case 'D': build.preprocessor_flags.push_back(fmt::format("-D{}", optarg)); break;
      case 'u': build.checked = false; break;
      case 'g': build.for_debugger = true; break;
      case 'l': build.libraries.emplace_back(optarg); break;
      case 'c': build.cache = optarg; break;
      case 'C': build.compiler = optarg; break;
      case 'j': request.json_file = optarg; break;
      case 'e': request.error_status = optarg; break;
      case 'H': build.host = optarg; break;
      case 'x': build.exports = optarg; break;
      case 't': build.temporaries = optarg; break;
      case 's': build.emulator_sources = optarg; break;
      default: throw Misuse{"see --help for the options"};
    }
  }
  if (operands.size() != 2) throw Misuse{"name a command and one file; see --help"};
  request.command = operands[0];
  build.source = operands[1];
  request.arguments.assign(words + optind, words + count);
  return request;
}

void check(const Request& request) {
  const Build& build = request.build;
  const std::string& status = request.error_status;
  if (request.command == "run") {
    if (!build.program.empty()) throw Misuse{"run keeps no program; use build with -o"};
    if (status.size() > 3 || status.find_first_not_of("0123456789") != std::string::npos ||
        std::atoi(status.c_str()) > 255) {
      throw Misuse{"--error-status takes a number from 0 to 255"};
    }
  } else if (request.command != "build" && request.command != "rewrite") {
    throw Misuse{fmt::format("there is no command {}; see --help", request.command)};
  } else if (build.program.empty()) {
    throw Misuse{request.command + " needs -o"};
  } else if (!request.json_file.empty() || !status.empty() || !request.arguments.empty()) {
    throw Misuse{"--json, --error-status and a program's arguments are for run"};
  }
  if (access(build.source.c_str(), R_OK) != 0) {
    throw Misuse{fmt::format("cannot read {}: {}", build.source, std::strerror(errno))};
  }
  if (access(build.program.c_str(), F_OK) == 0 && build.program.ends_with(".cu")) {
    throw Misuse{fmt::format("-o would overwrite {}", build.program)};
  }
}

void relay(const std::string& output) { std::fwrite(output.data(), 1, output.size(), stderr); }

// The program is opened and then deleted, so nothing is left behind however it ends.
int open_built_program(Build build) {
  Temporaries temporaries("");
  build.program = temporaries.file("");
  relay(build_program(build));
  return open(build.program.c_str(), O_RDONLY | O_CLOEXEC);
}

void carry_out(const Request& request) {
  const Build& build = request.build;
  if (request.command == "build") return relay(build_program(build));
  if (request.command == "rewrite") {
    return write_file(build.program, rewriter::rewrite(read_file(build.source)));
  }
  const int program = open_built_program(build);
  if (!request.json_file.empty()) setenv(report::json_variable, request.json_file.c_str(), 1);
  if (!request.error_status.empty()) {
    setenv(report::error_status_variable, request.error_status.c_str(), 1);
  }
  become(program, Words{build.source} + request.arguments);
}

// g++ ends with 1 for a bad program, and also when a tool that it started is killed or cannot
// write.
bool blames_the_machine(const std::string& output) {
  for (const char* words : {"signal terminated program", "terminated with signal",
                            "No space left on device", "Disk quota exceeded", "out of memory",
                            "Permission denied", "Read-only file system", "cannot execute"}) {
    for (auto at = output.find(words); at != std::string::npos; at = output.find(words, at + 1)) {
      // An indented line quotes the source, and so does the line of an #error.
      const std::size_t start = output.rfind('\n', at) + 1;
      const std::string before = output.substr(start, at - start);
      if (!before.starts_with(' ') && before.find(": error: ") == std::string::npos) return true;
    }
  }
  return false;
}

Status report_failure(const StepFailed& failure) {
  const Finished& step = failure.step;
  relay(step.output);
  if (step.signal != 0) {
    fmt::print(stderr, "cuda-emulate: {} terminated with signal {} [{}]\n", failure.tool,
               step.signal, strsignal(step.signal));
  }
  return step.status != 1 || blames_the_machine(step.output) ? machine_fault : compile_error;
}

}  // namespace
}  // namespace cuda_emulator::driver

int main(int count, char** words) {
  using namespace cuda_emulator::driver;
  try {
    const Request request = parse(count, words);
    if (request.wants_help) {
      std::fputs(usage, stdout);
      return success;
    }
    check(request);
    carry_out(request);
    return success;
  } catch (const Misuse& misuse) {
    fmt::print(stderr, "cuda-emulate: {}\n", misuse.reason);
    return misused;
  } catch (const cuda_emulator::rewriter::Refusal& refusal) {
    const std::string place =
        refusal.file.empty() ? "" : fmt::format("{}:{}: ", refusal.file, refusal.line);
    fmt::print(stderr, "{}refused ({}): {}\n", place, refusal.cause, refusal.message);
    return refused;
  } catch (const StepFailed& failure) {
    return report_failure(failure);
  } catch (const std::exception& error) {
    fmt::print(stderr, "cuda-emulate: {}\n", error.what());
    return machine_fault;
  }
}
