// What the course and a lesson's process say to each other. Boards travel beside these, as words.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/trace.hpp"
#include "life/geometry.hpp"
#include "life/lesson.hpp"
#include "life/part_two.hpp"

namespace life::worker {

// The descriptor on which a worker finds its socket. Its standard output stays the lesson's own.
constexpr int worker_socket = 3;
// Where a machine's GPUs are shared out among processes, this variable holds the worker's turn.
constexpr const char* gpu_turn_variable = "LIFE_GPU_TURN";
// A worker sends this byte before any of the lesson's code has run.
constexpr char worker_has_started = '!';

enum class Command {
  describe,
  create,
  load,
  advance,
  store,
  destroy,
  heat_map,
  census,
  load_rows,
  store_rows
};

// What a lesson is asked to keep to, besides its Config.
struct Constraints {
  LaunchShape launch{};
  std::uint64_t device_memory = 0;  // 0 is the usual budget.
};

// The least that a lesson is ever given: life/part_two.hpp promises it.
inline std::uint64_t least_device_memory(const Config& config) {
  return 32 * (config.width + std::uint64_t{16});
}

// An eighth of two whole boards, at one byte per cell.
inline std::uint64_t usual_device_memory(const Config& config) {
  const std::uint64_t cells = static_cast<std::uint64_t>(config.width) * config.height;
  return std::max(cells / 4, least_device_memory(config));
}

struct Request {
  Command command = Command::describe;
  Config config{};                   // create
  Constraints constraints{};         // create
  cuda_emulator::Options options{};  // create
  int generations = 0;               // advance
  Rows rows{};                       // load_rows, store_rows
  bool timed = false;                // Also wait for the GPU, so that no work escapes the clock.
  bool profiled = false;             // Record the GPU's copies and kernels.
  std::uint64_t steps = ~0ULL;  // What a diagnosed lesson may spend before it counts as endless.
};

enum class Outcome {
  done,
  threw,      // `message` is the exception's.
  exited,     // The lesson called exit(); `status` is what it gave.
  stopped,    // By the emulator, whose trace says why.
  died,       // Without a word; `message` says how.
  timed_out,  // By the clock, which is only a backstop.
  lost,       // It never started, or was ended from outside. That is not the lesson's doing.
};

// A copy or a kernel as the GPU ran it.
struct Span {
  cuda_emulator::OperationKind kind = cuda_emulator::OperationKind::kernel;
  std::uint32_t stream = 0;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
};

struct ReportedTime {
  std::string label;
  double milliseconds = 0;
};

// What the course noticed while it read a lesson's rows of cells.
struct RowFindings {
  bool through_row = false;    // The lesson is a HostSimulation.
  int allocations = 0;         // How many the rows lie in; 0 without diagnosis.
  bool has_unwritten = false;  // Then a second board follows the first, and marks those cells.
  int bad_value = 0;           // The first that is neither 0 nor 1, if any, and its place.
  int bad_x = 0;
  int bad_y = 0;
};

struct Reply {
  Outcome outcome = Outcome::done;
  std::string message;  // For `describe`: the GPU's name and versions.
  int status = 0;
  double seconds = 0;
  cuda_emulator::Trace trace;
  std::vector<cuda_emulator::Resource> held;  // destroy: what the lesson still has.
  RowFindings rows;                           // store
  std::vector<Span> spans;
  std::vector<ReportedTime> times;
  double occupancy = -1;  // As the lesson reported it; negative if it did not.
  Census census;
  bool analyses = false;        // The simulation is an AnalysedSimulation.
  bool was_given_null = false;  // What threw was the course, and not the lesson.
  // Only the emulator fills these in.
  bool left_work_queued = false;
  bool reported_a_time = false;
};

inline Reply failure(Outcome outcome, const std::string& message = "") {
  Reply reply;
  reply.outcome = outcome;
  reply.message = message;
  return reply;
}

std::string encode(const Request& request);
std::string encode(const Reply& reply);
// These throw a std::exception if the text is not such a message.
Request decode_request(std::string_view text);
Reply decode_reply(std::string_view text);

}  // namespace life::worker
