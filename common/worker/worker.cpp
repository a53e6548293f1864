#include "worker/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>
#include <utility>

namespace life::worker {
namespace {

constexpr std::size_t kept_output_bytes = 16 << 10;

struct TimedOut {};

void check(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
}

}  // namespace

void Worker::Descriptor::reset(int descriptor) {
  if (descriptor_ >= 0) close(descriptor_);
  descriptor_ = descriptor;
}

Worker::Worker(const std::vector<std::string>& command, Settings settings)
    : settings_(std::move(settings)) {
  std::array<int, 2> ends{};
  Descriptor their_socket;
  Descriptor their_output;
  check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  socket_.reset(ends[0]);
  their_socket.reset(ends[1]);
  if (!settings_.shows_output) {
    check(pipe2(ends.data(), O_CLOEXEC), "pipe");
    output_pipe_.reset(ends[0]);
    their_output.reset(ends[1]);
    check(fcntl(ends[0], F_SETFL, O_NONBLOCK), "fcntl");
  }

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& argument : command)
    arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!settings_.shows_output) {
    posix_spawn_file_actions_adddup2(&actions, their_output.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, their_output.get(), STDERR_FILENO);
  }
  posix_spawn_file_actions_adddup2(&actions, their_socket.get(), worker_socket);
  const int error =
      posix_spawnp(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
}

Worker::~Worker() { reap(true); }

int Worker::reap(bool kill_first) {
  int status = 0;
  if (process_ == 0) return status;
  // A process that has closed its socket gets a moment to end by itself, and keep its own status.
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(kill_first ? 0 : 10);
  while (waitpid(process_, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() >= limit) {
      kill(process_, SIGKILL);
      was_killed_here_ = true;
      while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
      }
      break;
    }
    if (!read_output()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  process_ = 0;
  read_output();
  return status;
}

void Worker::finish() {
  socket_.reset();
  reap(false);
}

bool Worker::read_output() {
  if (output_pipe_.get() < 0) return false;
  std::array<char, 1 << 16> buffer;
  const ssize_t count = read(output_pipe_.get(), buffer.data(), buffer.size());
  if (count == 0) output_pipe_.reset();
  if (count <= 0) return false;
  const std::string_view latest(buffer.data(), count);
  printed_.start += latest.substr(0, kept_output_bytes - printed_.start.size());
  printed_.lines += std::ranges::count(latest, '\n');
  output_ += latest;
  if (output_.size() > kept_output_bytes) output_.erase(0, output_.size() - kept_output_bytes);
  return true;
}

const Worker::Printed& Worker::printed() {
  read_output();  // One read empties the pipe, and the worker flushes before it answers.
  return printed_;
}

// The lesson's output is read meanwhile, or a lesson that prints much would block for ever.
void Worker::wait_for_socket(short events) {
  constexpr int poll_milliseconds = 200;
  while (true) {
    if (settings_.stop.stop_requested()) throw TimedOut{};
    if (settings_.time_limit &&
        std::chrono::steady_clock::now() > asked_at_ + *settings_.time_limit) {
      throw TimedOut{};
    }
    std::array<pollfd, 2> watched{{{socket_.get(), events, 0}, {output_pipe_.get(), POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), poll_milliseconds) <= 0) continue;
    if (watched[1].revents != 0) read_output();
    if (watched[0].revents != 0) return;
  }
}

Reply Worker::ending_of(int status) const {
  if (!has_started_) return failure(Outcome::lost, "could not be started.");
  // A sandbox reports a signal as a shell does, and a verdict must not depend on having one.
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
  // No slip in a lesson sends these. The kernel's out-of-memory killer does, or a scheduler.
  const bool is_from_outside =
      signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
  if (is_from_outside && !was_killed_here_) {
    return failure(Outcome::lost, "was killed from outside, perhaps for lack of memory.");
  }
  if (signal > 0 && signal < SIGRTMIN) return failure(Outcome::died, strsignal(signal));
  Reply reply = failure(Outcome::exited);
  reply.status = WEXITSTATUS(status);
  return reply;
}

template <typename Exchange>
Reply Worker::guarded(Exchange exchange) {
  if (process_ == 0) return failure(Outcome::died, "it has ended already");
  asked_at_ = std::chrono::steady_clock::now();
  Channel channel(socket_.get(), [this](short events) { wait_for_socket(events); });
  try {
    if (char sign = 0; !has_started_) channel.receive_bytes(&sign, 1);
    has_started_ = true;
    return exchange(channel);
  } catch (const TimedOut&) {
    reap(true);
    const auto limit = settings_.time_limit.value_or(std::chrono::seconds(0));
    return failure(Outcome::timed_out, std::to_string(limit.count()) + " seconds");
  } catch (const ChannelClosed&) {
    return ending_of(reap(false));
  } catch (const std::exception&) {
    reap(true);
    return failure(Outcome::died, "its answer was garbled, or longer than 64 MB");
  }
}

Reply Worker::ask(const Request& request) {
  return guarded([&](Channel& channel) {
    channel.send(encode(request));
    return decode_reply(channel.receive());
  });
}

Reply Worker::load(Request request, const Board& board) {
  request.command = request.rows.count > 0 ? Command::load_rows : Command::load;
  return guarded([&](Channel& channel) {
    channel.send(encode(request));
    channel.send(board);
    return decode_reply(channel.receive());
  });
}

Reply Worker::store(Request request, Board& board, Board& unwritten) {
  request.command = request.rows.count > 0 ? Command::store_rows : Command::store;
  return guarded([&](Channel& channel) {
    channel.send(encode(request));
    Reply reply = decode_reply(channel.receive());
    if (reply.outcome != Outcome::done) return reply;
    channel.receive(board);
    if (reply.rows.has_unwritten) {
      unwritten = Board(board.width(), board.height());
      channel.receive(unwritten);
    }
    return reply;
  });
}

Reply Worker::heat_map(Request request, std::vector<std::uint8_t>& counts) {
  request.command = Command::heat_map;
  return guarded([&](Channel& channel) {
    channel.send(encode(request));
    Reply reply = decode_reply(channel.receive());
    if (reply.outcome == Outcome::done) channel.receive_bytes(counts.data(), counts.size());
    return reply;
  });
}

std::string describe_failure(const Reply& reply) {
  switch (reply.outcome) {
    case Outcome::threw: return "it throws an exception: " + reply.message;
    case Outcome::exited: return "it exits with status " + std::to_string(reply.status);
    case Outcome::died: return "it crashes: " + reply.message;
    case Outcome::lost: return "it " + reply.message;
    case Outcome::timed_out: return "it gives no answer within " + reply.message;
    default:
      return reply.trace.diagnoses.empty() ? "it stops" : reply.trace.diagnoses.back().headline;
  }
}

}  // namespace life::worker
