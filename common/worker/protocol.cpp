#include "worker/protocol.hpp"

#include <nlohmann/json.hpp>

namespace cuda_emulator {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Witness, text, site)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Scene::Actor, block, thread, writes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Scene, memory, bytes, offset, size, grid, block, actors)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnosis, cause, severity, headline, witnesses, explanation,
                                   scene)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Resource, space, bytes, site)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelCounts, global_loads, global_stores, global_atomics,
                                   global_bytes_loaded, global_bytes_stored, shared_loads,
                                   shared_stores, shared_bytes_stored, shared_loads_from_others,
                                   host_accesses, barriers, shuffles, busiest_thread_accesses,
                                   warp_requests, sectors, steps, ones_loaded, ones_stored)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Wait, kind, site, positions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimedSpan, site, bytes_uploaded, bytes_downloaded, kernels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Operation, kind, name, site, stream, position, may_follow, bytes,
                                   pageable, grid, block, counts, stream_name, waits, graph_launch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PathMark, address, visitors, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trace, diagnoses, operations, acquired, paths, peak_device_bytes,
                                   timed, host_stores, host_bytes_loaded, timed_copies,
                                   upload_digest, failure_injected)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Options, record_paths, count_sectors, track_memory,
                                   zero_new_memory, kernels_to_run, scramble_shared,
                                   failing_allocation, failing_launch, follow_data,
                                   launches_cooperatively)

}  // namespace cuda_emulator

namespace life {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Config, width, height, edges)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rows, first, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchShape, blocks, threads_per_block)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Census, population, histogram)

namespace worker {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Constraints, launch, device_memory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, command, config, constraints, options, generations,
                                   rows, timed, profiled, steps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Span, kind, stream, start_ns, end_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReportedTime, label, milliseconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowFindings, through_row, allocations, has_unwritten, bad_value,
                                   bad_x, bad_y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, outcome, message, status, seconds, trace, held, rows,
                                   spans, times, occupancy, census, analyses, left_work_queued,
                                   reported_a_time, was_given_null)

std::string encode(const Request& request) { return nlohmann::json(request).dump(); }

std::string encode(const Reply& reply) {
  // An exception's message can hold any bytes.
  return nlohmann::json(reply).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Request decode_request(std::string_view text) { return nlohmann::json::parse(text); }
Reply decode_reply(std::string_view text) { return nlohmann::json::parse(text); }

}  // namespace worker
}  // namespace life
