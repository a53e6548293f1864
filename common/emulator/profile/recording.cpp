// Hosts a program that is profiled. It reads its settings from the environment, and at the end
// writes all that it has counted as JSON. Both are private to the tool that starts the program.
#include <fcntl.h>

#include <cstdio>
#include <cstdlib>

#include "emulator/control.hpp"
#include "emulator/profile/profiler.hpp"
#include "emulator/profiling.hpp"
#include "emulator/report/json.hpp"
#include "emulator/report/reporter.hpp"

namespace cuda_emulator::profile {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Budgets, watched_in_launch, watched_in_all, unwatched_in_all)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StretchCounts, runs, lanes, longest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RequestCounts, requests, lanes, bytes, sectors, lines, cold,
                                   crowds, bank_crowds, wavefronts, ideal_wavefronts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RegionCounts::Flow, lowest, highest, bytes, sectors, pairs,
                                   lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RegionCounts, is_on_host, loaded, stored, reloaded)

namespace {

using nlohmann::json;
using report::SourceLines;

constexpr const char* settings_variable = "CUDA_EMULATOR_PROFILE";
// A history of each byte takes several times the memory, and longer than the profile.
constexpr std::size_t most_tracked_bytes = 16 << 20;

// Where the part of the program begins that is of interest.
std::size_t first_launch = 0;
std::size_t first_operation = 0;
Profiler* profiler = nullptr;
Runtime* runtime = nullptr;

const char* name_of(Use use) {
  return std::array{"load", "store", "atomic"}.at(static_cast<int>(use));
}

json as_json(const Portrait& portrait) {
  json regions = json::array(), requests = json::array(), runs = json::array();
  json patterns(portrait.patterns.size(), json());
  for (const Portrait::Region& one : portrait.regions) {
    regions.push_back({{"name", one.name}, {"bytes", one.bytes}, {"is_shared", one.is_shared}});
  }
  for (const auto& [one, number] : portrait.patterns) {
    patterns[number] = {{"lanes", one.lanes}, {"size", one.size}, {"offsets", one.offsets}};
    for (const Wavefronts& at_a_width : cost_of(one).wavefronts) {
      patterns[number]["wavefronts"].push_back(at_a_width.of_lane);
    }
  }
  for (const Portrait::Request& one : portrait.requests) {
    requests.push_back({one.warp, one.statement, one.barriers_passed, name_of(one.use), one.region,
                        one.start, one.pattern});
  }
  for (const std::vector<Portrait::Run>& of_warp : portrait.runs) {
    json& listed = runs.emplace_back(json::array());
    for (const Portrait::Run& one : of_warp) listed.push_back({one.first_statement, one.lanes});
  }
  return {{"block", portrait.block},
          {"regions", regions},
          {"patterns", patterns},
          {"requests", requests},
          {"runs", runs},
          {"lacks_requests", portrait.lacks_requests},
          {"lacks_runs", portrait.lacks_runs}};
}

json as_json(const TrafficCounts& traffic) {
  json regions = json::array();
  for (const auto& [number, region] : traffic.regions) regions.push_back(region);
  return {{"regions", regions},
          {"lines_by_block", traffic.lines_by_block},
          {"lines_by_warp", traffic.lines_by_warp},
          {"atomic_turns", traffic.atomic_turns},
          {"turns_in_hottest_sector", traffic.turns_in_hottest_sector},
          {"turns_in_hottest_slice", traffic.turns_in_hottest_slice}};
}

json as_json(const LaunchCounts& launch) {
  json data{{"operation", launch.work - 1},
            {"blocks_watched", launch.blocks_watched},
            {"blocks_skipped", launch.blocks_skipped},
            {"is_whole", launch.is_whole}};
  if (launch.same_as) {
    data["same_as"] = *launch.same_as;
    return data;
  }
  json requests = json::array();
  for (const auto& [key, counts] : launch.requests) {
    const char* path =
        std::array{"global", "shared", "local", "constant"}.at(static_cast<int>(key.path));
    requests.emplace_back(counts).update(
        {{"statement", key.statement}, {"path", path}, {"use", name_of(key.use)}});
  }
  data.update({{"symbol", launch.symbol},
               {"name", launch.name},
               {"grid", launch.grid},
               {"block", launch.block},
               {"dynamic_shared_bytes", launch.dynamic_shared_bytes},
               {"stretches", launch.stretches},
               {"divergences", launch.divergences},
               {"requests", requests},
               {"traffic", as_json(launch.traffic)},
               {"portrait", launch.portrait ? as_json(*launch.portrait) : json()}});
  return data;
}

json as_json(const Operation& operation) {
  const std::array kinds{"upload", "download", "copy", "fill", "kernel"};
  return {{"kind", kinds.at(static_cast<int>(operation.kind))},
          {"name", operation.name},
          {"stream", operation.stream},
          {"stream_name", operation.stream_name},
          {"position", operation.position},
          {"may_follow", operation.may_follow},
          {"bytes", operation.bytes},
          {"pageable", operation.pageable}};
}

// Adds `functions`, `places` and `statements`, each of which names one of the first two by number.
void add_code(json& recording, const SourceLines& lines) {
  json &functions = recording["functions"] = json::array(), statements = json::array();
  json& places = recording["places"] = json::array();
  std::map<const std::string*, std::size_t> function_numbers;
  std::map<std::uint32_t, std::size_t> place_numbers;
  for (const PtxStatement& one : control::statements()) {
    if (one.opcode == nullptr) {  // No path leads to it.
      statements.emplace_back();
      continue;
    }
    const auto function = function_numbers.emplace(one.function, functions.size());
    if (function.second) functions.push_back(*one.function);
    const auto place = place_numbers.emplace(one.site, places.size());
    if (place.second) {
      const auto line = lines.at(one.site);
      places.push_back(line ? json{line->file.name, line->file.path, line->number} : json());
    }
    statements.push_back(
        {function.first->second, one.line, *one.opcode, place.first->second, one.begins_stretch});
  }
  recording["statements"] = std::move(statements);
}

void write_recording(int descriptor, const Trace& trace, const std::vector<Diagnosis>& findings,
                     const SourceLines& lines) {
  json recording{{"findings", report::as_json(findings, lines)},
                 {"first_launch", first_launch},
                 {"first_operation", first_operation},
                 {"checked_races", runtime->allocations.tracks_contents()}};
  add_code(recording, lines);
  json& launches = recording["launches"] = json::array();
  for (const LaunchCounts& launch : profiler->launches()) launches.push_back(as_json(launch));
  json& operations = recording["operations"] = json::array();
  for (const Operation& operation : trace.operations) operations.push_back(as_json(operation));
  const std::string text = report::text_of(recording);
  if (std::FILE* file = fdopen(descriptor, "w")) {
    std::fwrite(text.data(), 1, text.size(), file);
    std::fclose(file);
  }
}

[[gnu::constructor]] void start_profiling() {
  const char* source = std::getenv(settings_variable);
  if (source == nullptr) return;
  std::FILE* const file = fdopen(std::atoi(source), "r");
  const json settings = json::parse(file);
  std::fclose(file);
  unsetenv(settings_variable);  // A program that this one starts is not profiled.
  Profiler::Settings chosen{settings.at("budgets"), settings.at("makes_portraits"), {}};
  if (!settings.at("block").is_null()) chosen.portrayed_block = settings.at("block").get<Extent>();
  profiler = new Profiler(chosen);
  runtime = &control::start_profile(*profiler, *profiler, settings.at("registers"));
  profiler->connect(*runtime);
  const json& each = settings.at("multiprocessors");
  runtime->model.multiprocessors = {each.at("count"), each.at("threads"), each.at("blocks"),
                                    each.at("shared_bytes")};
  runtime->allocations.most_tracked_bytes = most_tracked_bytes;
  // What a skipped block would have written is then zero, which few kernels mind.
  if (settings.at("zeros_as_junk")) runtime->allocations.use_zeros_as_junk();

  const int output = settings.at("output");
  fcntl(output, F_SETFD, FD_CLOEXEC);
  report::set_epilogue([output](const auto&... ending) { write_recording(output, ending...); });
}

}  // namespace
}  // namespace cuda_emulator::profile

// The profile leaves out all that came before the last call of this.
extern "C" void cuda_profile_from_here() {
  using namespace cuda_emulator::profile;
  if (profiler == nullptr) return;
  cuda_emulator::control::run_pending_work();
  first_launch = profiler->launches().size();
  first_operation = runtime->streams.issued();
}
