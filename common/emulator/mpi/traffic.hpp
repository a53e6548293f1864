// One rank's messages in flight, by the requests that MPI knows them by.
#pragma once

#include <mpi.h>

#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <vector>

#include "emulator/messages.hpp"
#include "emulator/mpi/deadlock.hpp"

namespace cuda_emulator::mpi {

using control::Message;
using Messages = std::vector<Message>;

Message message(OperationKind kind, std::string name, const void* buffer, long count,
                MPI_Datatype type);

// Ends the process with a finding, unless the status is MPI_SUCCESS, which it returns.
int checked(const std::string& call, int status);

class Traffic {
 public:
  void start();
  void stop();

  // `post` makes the request. A persistent one is then idle until begin().
  int post(Messages messages, MPI_Request* request, const std::function<int()>& post,
           bool is_persistent = false);
  void begin(MPI_Request request);
  void forget(MPI_Request request);

  // These leave the requests for MPI's own wait to complete.
  void wait_for(const std::string& call, MPI_Request request);
  void wait_for_any(const std::function<bool()>& is_done) { watch_.wait("MPI_Waitany", is_done); }
  // The first test of a request fails, so that overlap never depends on a message's speed.
  bool are_done(const MPI_Request* requests, int count);
  // Tells the emulator that the request is over. It is as it was before MPI's test.
  void end(MPI_Request request);

 private:
  struct Entry {
    MPI_Request request;
    Messages messages;
    bool is_persistent = false;
    Site site = control::current_site();
    std::vector<void*> begun{};
    bool was_tested = false;
  };

  std::list<Entry>::iterator find(MPI_Request request);

  std::recursive_mutex mutex_;
  std::list<Entry> entries_;
  DeadlockWatch watch_;
  MPI_Comm own_world_ = MPI_COMM_NULL;
};

Traffic& traffic();

// A blocking call is its nonblocking twin and a wait, in which a deadlock can be seen.
int complete(const std::string& call, MPI_Request* requests, int count, MPI_Status* statuses);

}  // namespace cuda_emulator::mpi
