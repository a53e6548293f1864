// The results of `bench` for programs: JSON, or CSV with the same names.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/bench/results.hpp"
#include "app/build_facts.hpp"

namespace life::app {
namespace {

using Json = nlohmann::ordered_json;

// Adding a key or a last column changes neither number.
constexpr int format_of_one_size = 1;
constexpr int format_of_a_sweep = 2;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& words) { return words.empty() ? Json() : Json(words); }

// Every row has every key, with null for what was not measured.
Json row_data(const BenchResults& results, const BenchRow& row) {
  const Timing timing = row.timing.value_or(Timing{});
  const Counted counted = row.counted.value_or(Counted{});
  const double baseline = row.timing ? results.baseline()->timing.value_or(timing).median : 0;
  const auto timed = [&](const Json& value) { return row.timing ? value : Json(); };
  const auto count = [&](const Json& value) { return row.counted ? value : Json(); };
  return {{"name", row.name},
          {"label", row.label},
          {"runs_on", row.runs_on},
          {"problem", row.timing ? Json() : Json(row.problem)},
          {"setup_seconds", timed(timing.setup)},
          {"seconds_per_generation", timed(timing.median)},
          {"fastest_seconds", timed(timing.fastest)},
          {"slowest_seconds", timed(timing.slowest)},
          {"runs", timed(timing.runs)},
          {"extrapolated", timed(timing.extrapolated)},
          {"kernel_seconds", or_null(timing.kernels)},
          {"transfer_seconds", or_null(timing.transfers)},
          {"cell_updates_per_second", timed(results.cells() / timing.median)},
          {"speedup", timed(baseline / timing.median)},
          {"global_loads_per_cell", count(counted.global_loads_per_cell)},
          {"shared_loads_per_cell", count(counted.shared_loads_per_cell)},
          {"sectors_per_request", count(counted.sectors_per_request)},
          {"bytes_copied_per_cell", count(counted.bytes_copied_per_cell)},
          {"pinned_share", count(counted.pinned_share)},
          {"launches", count(counted.launches)}};
}

// In CSV these come after the run's columns, so that the columns before them keep their places.
Json row_details(const BenchResults& results, const BenchRow& row) {
  const Timing timing = row.timing.value_or(Timing{});
  const Counted counted = row.counted.value_or(Counted{});
  const auto count = [&](const Json& value) { return row.counted ? value : Json(); };
  const auto whole = [](const std::optional<QueryTime>& query) {
    return query ? Json(query->median) : Json();
  };
  const auto kernels = [](const std::optional<QueryTime>& query) {
    return query ? or_null(query->kernels) : Json();
  };
  return {{"global_bytes_per_cell", count(counted.global_bytes_per_cell)},
          {"device_bytes_per_cell", count(counted.device_bytes_per_cell)},
          {"counted_width", count(counted.sample.board.width)},
          {"counted_height", count(counted.sample.board.height)},
          {"counted_generations", count(counted.sample.generations)},
          {"block_size", or_null(row.block_size)},
          {"occupancy", or_null(timing.occupancy)},
          {"load_and_store_transfer_seconds", or_null(timing.load_and_store_transfers)},
          {"heat_map_seconds", whole(timing.heat_map)},
          {"heat_map_kernel_seconds", kernels(timing.heat_map)},
          {"census_seconds", whole(timing.census)},
          {"census_kernel_seconds", kernels(timing.census)},
          {"device_memory", or_null(row.device_memory)},
          {"threads", or_null(row.threads)},
          {"instruction_set", or_null(row.instruction_set)},
          {"generations_per_launch", or_null(timing.generations_per_launch)},
          {"ceiling", row.bound ? Json(row.bound->name) : Json()},
          {"ceiling_cell_updates_per_second", row.bound ? Json(row.bound->rate) : Json()},
          {"share_of_ceiling", or_null(results.share_of_ceiling(row))}};
}

// In CSV these come last of all.
Json estimate_data(const BenchRow& row) {
  const Estimate estimate = row.estimate.value_or(Estimate{});
  const auto estimated = [&](const Json& value) { return row.estimate ? value : Json(); };
  return {{"estimated_for", estimated(estimate.gpu)},
          {"estimated_seconds_per_generation", estimated(estimate.whole)},
          {"estimated_kernel_seconds", estimated(estimate.kernels)},
          {"estimated_transfer_seconds", estimated(estimate.transfers)},
          {"estimated_bound", estimated(estimate.bound)},
          {"estimate_problem", or_null(row.estimate_problem)}};
}

// The measured one, or else the model. It has no place in CSV.
Json timeline_data(const BenchRow& row) {
  const bool measured = row.timing && row.timing->timeline;
  if (!measured && !row.counted) return {};
  const Timeline& timeline = measured ? *row.timing->timeline : row.counted->model;
  Json spans = Json::array();
  for (const Timeline::Span& span : timeline.spans) {
    spans.push_back(
        {{"kind", span.kind}, {"stream", span.stream}, {"start", span.start}, {"end", span.end}});
  }
  return {{"unit", measured ? "seconds" : "steps"},
          {"generations", timeline.generations},
          {"operations", timeline.operations},
          {"spans", spans}};
}

// What the lesson measured with events of its own. It has no place in CSV.
Json own_timers(const BenchRow& row) {
  constexpr std::size_t most_timers = 20;
  Json timers = Json::array();
  if (!row.timing) return timers;
  for (const auto& [label, milliseconds] : row.timing->reported_milliseconds) {
    if (timers.size() == most_timers) break;
    timers.push_back({{"label", label}, {"seconds", std::clamp(milliseconds / 1e3, 1e-12, 1e12)}});
  }
  return timers;
}

Json run_data(const BenchResults& results) {
  return {{"format", format_of_one_size},       {"course_version", LIFE_VERSION},
          {"cpu", results.machine.cpu},         {"gpu", or_null(results.gpu)},
          {"width", results.size.width},        {"height", results.size.height},
          {"generations", results.generations}, {"seed", results.seed}};
}

Json run_details(const BenchResults& results) {
  const Machine& machine = results.machine;
  Json data{{"cores", machine.cores},
            {"system", machine.system},
            {"compiler", machine.compiler},
            {"measured_at", machine.time}};
  for (const CeilingName& ceiling : ceiling_names) {
    data[std::string(ceiling.key) + "_per_second"] =
        results.ceilings ? Json(*results.ceilings.*ceiling.rate) : Json();
  }
  return data;
}

Json size_data(const BenchResults& results) {
  Json data = run_data(results);
  data.update(run_details(results));
  data["ceilings_problem"] = or_null(results.ceilings_problem);
  for (const BenchRow& row : results.rows) {
    Json& entry = data["rows"].emplace_back(row_data(results, row));
    entry.update(row_details(results, row));
    entry.update(estimate_data(row));
    entry["timeline"] = timeline_data(row);
    entry["own_timers"] = own_timers(row);
  }
  return data;
}

// A lesson's own words come only after ours, so no field can start like a formula.
std::string csv_field(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  std::string quoted = "\"";
  for (const char character : value.get<std::string>()) {
    quoted.append(character == '"' ? 2 : 1, character);
  }
  return quoted + '"';
}

}  // namespace

std::string as_json(const Sweep& sweep) {
  Json sizes = Json::array();
  for (const BenchResults& results : sweep) sizes.push_back(size_data(results));
  const Json data =
      sweep.size() == 1 ? sizes.front() : Json{{"format", format_of_a_sweep}, {"sweep", sizes}};
  return data.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string as_csv(const Sweep& sweep) {
  std::string heading;
  std::string lines;
  for (const BenchResults& results : sweep) {
    for (const BenchRow& row : results.rows) {
      Json data = row_data(results, row);
      data.update(run_data(results));
      data.update(row_details(results, row));
      data.update(run_details(results));
      data.update(estimate_data(row));
      heading.clear();
      for (const auto& [name, value] : data.items()) {
        heading += name + ',';
        lines += csv_field(value) + ',';
      }
      heading.back() = lines.back() = '\n';
    }
  }
  return heading + lines;
}

}  // namespace life::app
