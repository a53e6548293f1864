// The collective calls, watched as point_to_point.cpp watches the others.
#include <string>
#include <utility>

#include "emulator/mpi/traffic.hpp"

using namespace cuda_emulator;
using namespace cuda_emulator::mpi;

namespace {

// A collective call's buffers on this rank.
class Collective {
 public:
  Collective(const char* call, MPI_Comm ranks) : call_(call) {
    checked(call, PMPI_Comm_rank(ranks, &rank));
    PMPI_Comm_size(ranks, &count);
  }

  void reads(const void* buffer, long items, MPI_Datatype type) {
    add(OperationKind::send, buffer, items, type);
  }
  void writes(const void* buffer, long items, MPI_Datatype type) {
    add(OperationKind::receive, buffer, items, type);
  }
  // For the calls that end in v, which give each rank a piece.
  void uses_pieces(OperationKind kind, const void* buffer, const int* items, const int* starts,
                   MPI_Datatype type) {
    MPI_Aint lowest = 0;
    MPI_Aint extent = 0;
    checked(call_, PMPI_Type_get_extent(type, &lowest, &extent));
    for (int i = 0; i < count; ++i) {
      add(kind, static_cast<const char*>(buffer) + starts[i] * extent, items[i], type);
    }
  }

  // `start` is the nonblocking twin, whose last argument is the request.
  template <typename Start, typename... Arguments>
  int run(Start start, Arguments... arguments) {
    MPI_Request request = MPI_REQUEST_NULL;
    traffic().post(std::move(messages_), &request, [&] { return start(arguments..., &request); });
    return complete(call_, &request, 1, nullptr);
  }

  int rank = 0;
  int count = 0;

 private:
  void add(OperationKind kind, const void* buffer, long items, MPI_Datatype type) {
    if (buffer != MPI_IN_PLACE) messages_.push_back(message(kind, call_, buffer, items, type));
  }

  const char* call_;
  Messages messages_;
};

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names.
extern "C" {

int MPI_Barrier(MPI_Comm ranks) {
  return Collective("MPI_Barrier", ranks).run(PMPI_Ibarrier, ranks);
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm ranks) {
  Collective call("MPI_Bcast", ranks);
  call.rank == root ? call.reads(buffer, count, type) : call.writes(buffer, count, type);
  return call.run(PMPI_Ibcast, buffer, count, type, root, ranks);
}

int MPI_Reduce(const void* own, void* result, int count, MPI_Datatype type, MPI_Op how, int root,
               MPI_Comm ranks) {
  Collective call("MPI_Reduce", ranks);
  call.reads(own, count, type);
  if (call.rank == root) call.writes(result, count, type);
  return call.run(PMPI_Ireduce, own, result, count, type, how, root, ranks);
}

int MPI_Allreduce(const void* own, void* result, int count, MPI_Datatype type, MPI_Op how,
                  MPI_Comm ranks) {
  Collective call("MPI_Allreduce", ranks);
  call.reads(own, count, type);
  call.writes(result, count, type);
  return call.run(PMPI_Iallreduce, own, result, count, type, how, ranks);
}

int MPI_Gather(const void* own, int own_count, MPI_Datatype own_type, void* all, int count,
               MPI_Datatype type, int root, MPI_Comm ranks) {
  Collective call("MPI_Gather", ranks);
  call.reads(own, own_count, own_type);
  if (call.rank == root) call.writes(all, long{count} * call.count, type);
  return call.run(PMPI_Igather, own, own_count, own_type, all, count, type, root, ranks);
}

int MPI_Gatherv(const void* own, int own_count, MPI_Datatype own_type, void* all, const int* counts,
                const int* starts, MPI_Datatype type, int root, MPI_Comm ranks) {
  Collective call("MPI_Gatherv", ranks);
  call.reads(own, own_count, own_type);
  if (call.rank == root) call.uses_pieces(OperationKind::receive, all, counts, starts, type);
  return call.run(PMPI_Igatherv, own, own_count, own_type, all, counts, starts, type, root, ranks);
}

int MPI_Allgather(const void* own, int own_count, MPI_Datatype own_type, void* all, int count,
                  MPI_Datatype type, MPI_Comm ranks) {
  Collective call("MPI_Allgather", ranks);
  call.reads(own, own_count, own_type);
  call.writes(all, long{count} * call.count, type);
  return call.run(PMPI_Iallgather, own, own_count, own_type, all, count, type, ranks);
}

int MPI_Scatter(const void* all, int count, MPI_Datatype type, void* own, int own_count,
                MPI_Datatype own_type, int root, MPI_Comm ranks) {
  Collective call("MPI_Scatter", ranks);
  if (call.rank == root) call.reads(all, long{count} * call.count, type);
  call.writes(own, own_count, own_type);
  return call.run(PMPI_Iscatter, all, count, type, own, own_count, own_type, root, ranks);
}

int MPI_Scatterv(const void* all, const int* counts, const int* starts, MPI_Datatype type,
                 void* own, int own_count, MPI_Datatype own_type, int root, MPI_Comm ranks) {
  Collective call("MPI_Scatterv", ranks);
  if (call.rank == root) call.uses_pieces(OperationKind::send, all, counts, starts, type);
  call.writes(own, own_count, own_type);
  return call.run(PMPI_Iscatterv, all, counts, starts, type, own, own_count, own_type, root, ranks);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
