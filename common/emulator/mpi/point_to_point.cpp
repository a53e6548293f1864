// These take the place of MPI's own functions, which the standard also offers as PMPI_...
// Every send is synchronous, as MPI allows any to be. So a program that needs buffering deadlocks.
#include <cstdlib>
#include <vector>

#include "emulator/format.hpp"
#include "emulator/mpi/traffic.hpp"

using namespace cuda_emulator;
using namespace cuda_emulator::mpi;

namespace {

struct Envelope {
  int count;
  MPI_Datatype type;
  int peer;
  int tag;
  MPI_Comm ranks;
};

Messages described(OperationKind kind, const char* call, const void* buffer, Envelope with) {
  if (with.peer == MPI_PROC_NULL) return {};
  const bool is_send = kind == OperationKind::send;
  const std::string peer =
      with.peer == MPI_ANY_SOURCE && !is_send ? "any rank" : fmt::format("rank {}", with.peer);
  const std::string tag = with.tag == MPI_ANY_TAG ? "any tag" : fmt::format("tag {}", with.tag);
  const std::string name = fmt::format("{} {} {} ({})", call, is_send ? "to" : "from", peer, tag);
  return {message(kind, name, buffer, with.count, with.type)};
}

int post_send(const char* call, const void* buffer, Envelope to, MPI_Request* request,
              bool is_persistent = false) {
  const auto post = [&] {
    return (is_persistent ? PMPI_Ssend_init : PMPI_Issend)(buffer, to.count, to.type, to.peer,
                                                           to.tag, to.ranks, request);
  };
  return traffic().post(described(OperationKind::send, call, buffer, to), request, post,
                        is_persistent);
}

int post_receive(const char* call, void* buffer, Envelope from, MPI_Request* request,
                 bool is_persistent = false) {
  const auto post = [&] {
    return (is_persistent ? PMPI_Recv_init : PMPI_Irecv)(buffer, from.count, from.type, from.peer,
                                                         from.tag, from.ranks, request);
  };
  return traffic().post(described(OperationKind::receive, call, buffer, from), request, post,
                        is_persistent);
}

int send_now(const char* call, const void* buffer, Envelope to) {
  MPI_Request request = MPI_REQUEST_NULL;
  post_send(call, buffer, to, &request);
  return complete(call, &request, 1, nullptr);
}

MPI_Status* wanted(MPI_Status* status) {
  return status == MPI_STATUS_IGNORE || status == MPI_STATUSES_IGNORE ? nullptr : status;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names.
extern "C" {

int MPI_Init(int* count, char*** words) {
  const int status = PMPI_Init(count, words);
  traffic().start();
  return status;
}

int MPI_Init_thread(int* count, char*** words, int required, int* provided) {
  const int status = PMPI_Init_thread(count, words, required, provided);
  traffic().start();
  return status;
}

int MPI_Finalize() {
  traffic().stop();
  return PMPI_Finalize();
}

// The launcher ends the other ranks, and this one still makes its report.
int MPI_Abort(MPI_Comm /*ranks*/, int status) { std::exit(status % 256 == 0 ? 1 : status); }

int MPI_Send(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks) {
  return send_now("MPI_Send", buffer, {count, type, to, tag, ranks});
}

int MPI_Ssend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks) {
  return send_now("MPI_Ssend", buffer, {count, type, to, tag, ranks});
}

int MPI_Recv(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm ranks,
             MPI_Status* status) {
  MPI_Request request = MPI_REQUEST_NULL;
  post_receive("MPI_Recv", buffer, {count, type, from, tag, ranks}, &request);
  return complete("MPI_Recv", &request, 1, wanted(status));
}

int MPI_Sendrecv(const void* sent, int sent_count, MPI_Datatype sent_type, int to, int sent_tag,
                 void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm ranks,
                 MPI_Status* status) {
  MPI_Request sending = MPI_REQUEST_NULL;
  MPI_Request receiving = MPI_REQUEST_NULL;
  post_send("MPI_Sendrecv", sent, {sent_count, sent_type, to, sent_tag, ranks}, &sending);
  post_receive("MPI_Sendrecv", buffer, {count, type, from, tag, ranks}, &receiving);
  complete("MPI_Sendrecv", &receiving, 1, wanted(status));
  return complete("MPI_Sendrecv", &sending, 1, nullptr);
}

int MPI_Sendrecv_replace(void* buffer, int count, MPI_Datatype type, int to, int sent_tag, int from,
                         int tag, MPI_Comm ranks, MPI_Status* status) {
  const char* const call = "MPI_Sendrecv_replace";
  int room = 0;
  int packed = 0;
  checked(call, PMPI_Pack_size(count, type, ranks, &room));
  std::vector<char> copy(room + 1);
  MPI_Request sending = MPI_REQUEST_NULL;
  MPI_Request receiving = MPI_REQUEST_NULL;
  // The buffer is read once, here, and the copy is what travels.
  for (const Message& read :
       described(OperationKind::send, call, buffer, {count, type, to, sent_tag, ranks})) {
    control::end_message(control::begin_message(read));
  }
  PMPI_Pack(buffer, count, type, copy.data(), room + 1, &packed, ranks);
  checked(call, PMPI_Issend(copy.data(), packed, MPI_PACKED, to, sent_tag, ranks, &sending));
  post_receive(call, buffer, {count, type, from, tag, ranks}, &receiving);
  complete(call, &receiving, 1, wanted(status));
  return complete(call, &sending, 1, nullptr);
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  return post_send("MPI_Isend", buffer, {count, type, to, tag, ranks}, request);
}

int MPI_Issend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
               MPI_Request* request) {
  return post_send("MPI_Issend", buffer, {count, type, to, tag, ranks}, request);
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  return post_receive("MPI_Irecv", buffer, {count, type, from, tag, ranks}, request);
}

int MPI_Send_init(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
                  MPI_Request* request) {
  return post_send("MPI_Send_init", buffer, {count, type, to, tag, ranks}, request, true);
}

int MPI_Recv_init(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm ranks,
                  MPI_Request* request) {
  return post_receive("MPI_Recv_init", buffer, {count, type, from, tag, ranks}, request, true);
}

int MPI_Startall(int count, MPI_Request* requests) {
  for (int i = 0; i < count; ++i) traffic().begin(requests[i]);
  return checked("MPI_Start", PMPI_Startall(count, requests));
}

int MPI_Start(MPI_Request* request) { return MPI_Startall(1, request); }

int MPI_Request_free(MPI_Request* request) {
  traffic().end(*request);
  traffic().forget(*request);
  return PMPI_Request_free(request);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  return complete("MPI_Wait", request, 1, wanted(status));
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  return complete("MPI_Waitall", requests, count, wanted(statuses));
}

int MPI_Waitany(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  const std::vector<MPI_Request> posted(requests, requests + count);
  traffic().wait_for_any([&] {
    int is_done = 0;
    checked("MPI_Waitany", PMPI_Testany(count, requests, index, &is_done, status));
    return is_done != 0;
  });
  if (*index != MPI_UNDEFINED) traffic().end(posted[*index]);
  return MPI_SUCCESS;
}

int MPI_Testall(int count, MPI_Request* requests, int* is_done, MPI_Status* statuses) {
  *is_done = traffic().are_done(requests, count) ? 1 : 0;
  return *is_done != 0 ? complete("MPI_Test", requests, count, wanted(statuses)) : MPI_SUCCESS;
}

int MPI_Test(MPI_Request* request, int* is_done, MPI_Status* status) {
  return MPI_Testall(1, request, is_done, status);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
