#include "worker/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdint>

namespace life::worker {
namespace {

constexpr std::uint64_t max_message_bytes = 64 << 20;

}  // namespace

template <typename Transfer>
void Channel::transfer_all(std::size_t count, short events, Transfer transfer) {
  for (std::size_t done = 0; done < count;) {
    if (wait_) wait_(events);
    const ssize_t moved = transfer(done, wait_ ? MSG_DONTWAIT : 0);
    if (moved < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (moved <= 0) throw ChannelClosed();
    done += moved;
  }
}

void Channel::send_bytes(const void* bytes, std::size_t count) {
  transfer_all(count, POLLOUT, [&](std::size_t done, int flags) {
    return ::send(socket_, static_cast<const char*>(bytes) + done, count - done,
                  flags | MSG_NOSIGNAL);
  });
}

void Channel::receive_bytes(void* bytes, std::size_t count) {
  transfer_all(count, POLLIN, [&](std::size_t done, int flags) {
    return ::recv(socket_, static_cast<char*>(bytes) + done, count - done, flags);
  });
}

void Channel::send(const std::string& message) {
  const std::uint64_t length = message.size();
  send_bytes(&length, sizeof length);
  send_bytes(message.data(), length);
}

std::string Channel::receive() {
  std::uint64_t length = 0;
  receive_bytes(&length, sizeof length);
  if (length > max_message_bytes) throw std::length_error("a message is longer than 64 MB");
  std::string message(length, '\0');
  receive_bytes(message.data(), length);
  return message;
}

void Channel::send(const Board& board) {
  send_bytes(board.row(0), board.word_count() * sizeof(Board::Word));
}

void Channel::receive(Board& board) {
  receive_bytes(board.row(0), board.word_count() * sizeof(Board::Word));
  board.clear_padding();
}

}  // namespace life::worker
