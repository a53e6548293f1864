#include "emulator/mpi/traffic.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "emulator/format.hpp"
#include "emulator/report/settings.hpp"

namespace cuda_emulator::mpi {
namespace {

bool has_arrived(MPI_Request request) {
  int is_done = 0;
  MPI_Status ignored;
  return PMPI_Request_get_status(request, &is_done, &ignored) != MPI_SUCCESS || is_done != 0;
}

}  // namespace

Message message(OperationKind kind, std::string name, const void* buffer, long count,
                MPI_Datatype type) {
  int size = 0;
  MPI_Aint start = 0;
  MPI_Aint extent = 0;
  checked(name, count < 0 ? MPI_ERR_COUNT : PMPI_Type_size(type, &size));
  PMPI_Type_get_extent(type, &start, &extent);
  const bool is_whole = start == 0 && extent == size && buffer != MPI_IN_PLACE;
  return {kind, std::move(name), is_whole ? buffer : nullptr,
          static_cast<std::size_t>(count * size)};
}

int checked(const std::string& call, int status) {
  if (status == MPI_SUCCESS) return status;
  int kind = 0;
  int length = 0;
  std::array<char, MPI_MAX_ERROR_STRING> reason{};
  PMPI_Error_class(status, &kind);
  PMPI_Error_string(kind, reason.data(), &length);
  std::string explanation;
  if (kind == MPI_ERR_TRUNCATE) explanation = "The message is longer than the receive's count.";
  if (kind == MPI_ERR_RANK) {
    explanation = "Ranks count from 0 to one less than their number. In C++, -1 % n is -1.";
  }
  control::end_process_here({"mpi-error",
                             Severity::fault,
                             "A call of MPI fails",
                             {{fmt::format("{}: {}", call, reason.data()), {}}},
                             explanation});
}

void Traffic::start() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  setenv(report::rank_variable, std::to_string(rank).c_str(), 1);
  PMPI_Comm_dup(MPI_COMM_WORLD, &own_world_);
  watch_.start();
  PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
}

void Traffic::stop() {
  const auto is_in_flight = [](const Entry& entry) { return !entry.begun.empty(); };
  if (const auto left = std::ranges::find_if(entries_, is_in_flight); left != entries_.end()) {
    control::end_process_here(
        {"never-completed",
         Severity::fault,
         "A message is never waited for",
         {{left->messages[0].name + " is still open at MPI_Finalize", left->site}},
         "Every request from MPI_Isend or MPI_Irecv needs its MPI_Wait or MPI_Waitall."});
  }
  MPI_Request all_here = MPI_REQUEST_NULL;
  PMPI_Ibarrier(own_world_, &all_here);
  complete("MPI_Finalize", &all_here, 1, nullptr);
  watch_.stop();
  PMPI_Comm_free(&own_world_);
}

std::list<Traffic::Entry>::iterator Traffic::find(MPI_Request request) {
  return std::ranges::find(entries_, request, &Entry::request);
}

int Traffic::post(Messages messages, MPI_Request* request, const std::function<int()>& post,
                  bool is_persistent) {
  const std::lock_guard held(mutex_);
  Entry entry{MPI_REQUEST_NULL, std::move(messages), is_persistent};
  // The emulator first, so that MPI never gets a buffer that is too small.
  for (const Message& one : entry.messages) {
    watch_.allow_for(one.bytes);
    if (!is_persistent) entry.begun.push_back(control::begin_message(one));
  }
  checked(entry.messages.empty() ? "a call" : entry.messages[0].name, post());
  entry.request = *request;
  if (!entry.messages.empty()) entries_.push_back(std::move(entry));
  return MPI_SUCCESS;
}

void Traffic::begin(MPI_Request request) {
  const std::lock_guard held(mutex_);
  const auto entry = find(request);
  if (entry == entries_.end()) return;
  for (const Message& one : entry->messages) entry->begun.push_back(control::begin_message(one));
  entry->was_tested = false;
}

void Traffic::end(MPI_Request request) {
  const std::lock_guard held(mutex_);
  const auto entry = find(request);
  if (entry == entries_.end()) return;
  for (void* one : std::exchange(entry->begun, {})) control::end_message(one);
  if (!entry->is_persistent) entries_.erase(entry);
}

void Traffic::forget(MPI_Request request) {
  const std::lock_guard held(mutex_);
  if (const auto entry = find(request); entry != entries_.end()) entries_.erase(entry);
}

void Traffic::wait_for(const std::string& call, MPI_Request request) {
  std::string named = call;
  if (const std::lock_guard held(mutex_); find(request) != entries_.end()) {
    const std::string& name = find(request)->messages[0].name;
    named = name.starts_with(call) ? name : fmt::format("{}, for {}", call, name);
  }
  watch_.wait(named, [&] { return has_arrived(request); });
}

bool Traffic::are_done(const MPI_Request* requests, int count) {
  bool are_all_done = true;
  for (int i = 0; i < count; ++i) {
    const std::lock_guard held(mutex_);
    const auto entry = find(requests[i]);
    if (entry != entries_.end()) are_all_done &= std::exchange(entry->was_tested, true);
    are_all_done &= has_arrived(requests[i]);
  }
  if (!are_all_done) usleep(100);  // Or a loop of tests would soon use up the program's steps.
  return are_all_done;
}

Traffic& traffic() {
  static auto* const only = new Traffic;
  return *only;
}

int complete(const std::string& call, MPI_Request* requests, int count, MPI_Status* statuses) {
  for (int i = 0; i < count; ++i) {
    MPI_Request posted = requests[i];
    traffic().wait_for(call, posted);
    checked(call, PMPI_Wait(&requests[i], statuses == nullptr ? MPI_STATUS_IGNORE : &statuses[i]));
    traffic().end(posted);
  }
  return MPI_SUCCESS;
}

}  // namespace cuda_emulator::mpi
