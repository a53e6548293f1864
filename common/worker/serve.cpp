// The main() of a lesson's process. It does as it is asked and judges nothing: the reference and
// the verdict stay in the parent, out of the lesson's reach.
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

#include "life/board.hpp"
#include "life/lesson.hpp"
#include "life/row_access.hpp"
#include "worker/channel.hpp"
#include "worker/lesson_services.hpp"
#include "worker/platform.hpp"
#include "worker/protocol.hpp"

namespace life::worker {
namespace {

class Server {
 public:
  void serve_forever() {
    while (true) {
      request_ = decode_request(channel_.receive());
      if (request_.command == Command::load) channel_.receive(board_);
      if (request_.rows.count > 0 && request_.rows.count != rows_.height()) {
        rows_ = Board(board_.width(), request_.rows.count);
      }
      if (request_.command == Command::load_rows) channel_.receive(rows_);
      Reply reply;
      try {
        carry_out(reply);
      } catch (const std::exception& error) {
        reply = failure(Outcome::threw, error.what());
        reply.was_given_null = dynamic_cast<const NullCells*>(&error) != nullptr;
      } catch (...) {
        reply = failure(Outcome::threw, "something that is not a std::exception");
      }
      answer(reply);
    }
  }

  void answer(Reply reply) {
    Findings findings = take_findings();
    reply.rows = findings.rows;
    reply.times = std::move(findings.times);
    reply.occupancy = findings.occupancy;
    platform().after(request_, reply);
    std::fflush(nullptr);
    channel_.send(encode(reply));
    if (request_.command == Command::store && reply.outcome == Outcome::done) {
      channel_.send(board_);
      if (reply.rows.has_unwritten) channel_.send(findings.unwritten);
    }
    if (request_.command == Command::store_rows && reply.outcome == Outcome::done) {
      channel_.send(rows_);
    }
    if (request_.command == Command::heat_map && reply.outcome == Outcome::done) {
      channel_.send_bytes(heat_map_, board_.cell_count());
    }
  }

 private:
  void carry_out(Reply& reply) {
    if (device_.empty()) device_ = platform().start();
    platform().before(request_);
    if (request_.command == Command::create) {
      simulation_.reset();
      board_ = Board(request_.config.width, request_.config.height);
      rows_ = Board();
      set_constraints(request_.constraints, request_.config);
    }

    const auto start = std::chrono::steady_clock::now();
    switch (request_.command) {
      case Command::describe: reply.message = device_; break;
      case Command::create: simulation_ = make_simulation(request_.config); break;
      case Command::load: simulation().load(board_); break;
      case Command::advance: simulation().advance(request_.generations); break;
      case Command::store: simulation().store(board_); break;
      case Command::destroy: simulation_.reset(); break;
      case Command::heat_map: heat_map_ = checked_heat_map(analysed(), board_.cell_count()); break;
      case Command::census: reply.census = analysed().census(); break;
      case Command::load_rows: load_rows(request_.rows); break;
      case Command::store_rows: store_rows(request_.rows); break;
    }
    if (request_.timed) platform().synchronize();
    reply.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    reply.analyses = dynamic_cast<AnalysedSimulation*>(simulation_.get()) != nullptr;
  }

  void load_rows(Rows rows) {
    if (auto* access = dynamic_cast<RowAccess*>(&simulation())) {
      return access->load_rows(rows.first, rows_);
    }
    simulation().store(board_);
    board_.copy_rows(rows.first, rows_, 0, rows.count);
    simulation().load(board_);
  }

  void store_rows(Rows rows) {
    if (auto* access = dynamic_cast<RowAccess*>(&simulation())) {
      return access->store_rows(rows.first, rows_);
    }
    simulation().store(board_);
    rows_.copy_rows(0, board_, rows.first, rows.count);
  }

  Simulation& simulation() {
    if (!simulation_) throw std::runtime_error("make_simulation() returned a null pointer");
    return *simulation_;
  }

  AnalysedSimulation& analysed() {
    auto* analysed = dynamic_cast<AnalysedSimulation*>(&simulation());
    if (analysed == nullptr) throw std::runtime_error("it is not a life::AnalysedSimulation");
    return *analysed;
  }

  Channel channel_{worker_socket};
  Request request_;
  std::string device_;
  std::unique_ptr<Simulation> simulation_;
  Board board_;
  Board rows_;
  const std::uint8_t* heat_map_ = nullptr;  // The lesson's own.
};

// Ahead of the lesson's static objects, whose constructors may crash or hang.
[[gnu::constructor(101)]] void announce_start() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A lesson that never ends must not outlive the course.
  send(worker_socket, &worker_has_started, 1, MSG_NOSIGNAL);
}

void answer_exit(int status, void* server) {
  Reply reply = failure(Outcome::exited);
  reply.status = status;
  static_cast<Server*>(server)->answer(reply);
  _exit(status);
}

}  // namespace
}  // namespace life::worker

int main() {
  using namespace life::worker;
  Server server;
  platform().on_fatal_error([&] { server.answer(failure(Outcome::stopped)); });
  on_exit(answer_exit, &server);
  try {
    server.serve_forever();
  } catch (const std::exception&) {
    // The course has hung up, which is how every worker ends.
  }
  platform().stop();
  _exit(0);
}
