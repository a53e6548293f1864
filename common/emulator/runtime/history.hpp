// Who last wrote and read each byte of an allocation. Races are found by asking whether accesses
// are ordered, never by whether they happened to collide.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <optional>
#include <unordered_map>
#include <vector>

namespace cuda_emulator {

struct Access {
  static constexpr std::uint32_t by_host = 1U << 31;

  std::uint32_t actor = 0;   // An operation's number, or by_host and the host's time; 0 is nobody.
  std::uint32_t thread = 0;  // In its grid.
  std::uint32_t phase = 0;   // How many barriers its block had passed, warp barriers included.
  std::uint32_t address : 30 = 0;
  std::uint32_t is_write : 1 = 0;
  std::uint32_t is_atomic : 1 = 0;

  explicit operator bool() const { return actor != 0; }
  bool is_host() const { return (actor & by_host) != 0; }
};

// Both recording functions take `before(earlier)`, which says whether an earlier access is certain
// to finish before the new one, and return an access that the new one races with.
//
// A write of the value that is already there harms nobody. So all writes since the value last
// changed are kept, and a reader has to follow only one of them.
class History {
 public:
  // calloc leaves the pages untouched until they are used.
  explicit History(std::size_t bytes)
      : bytes_(static_cast<ByteHistory*>(std::calloc(bytes + 1, sizeof(ByteHistory)))) {
    if (!bytes_) throw std::bad_alloc();
  }

  const Access& last_write(std::size_t offset) const { return bytes_[offset].last_write; }

  template <typename Before>
  std::optional<Access> read(std::size_t offset, const Access& access, const Before& before) {
    ByteHistory& byte = bytes_[offset];
    // Two readers stand for all: the last, and the one that is hardest to order a write after.
    if (byte.last_read && !before(byte.last_read) &&
        (!byte.other_read || byte.last_read.actor != access.actor || before(byte.other_read))) {
      byte.other_read = byte.last_read;
    }
    byte.last_read = access;

    if (!byte.last_write || before(byte.last_write)) return std::nullopt;
    if (byte.first_write && before(byte.first_write)) return std::nullopt;
    for (const Access& write : writes_between(offset)) {
      if (before(write)) return std::nullopt;
    }
    return byte.last_write;
  }

  template <typename Before>
  std::optional<Access> write(std::size_t offset, const Access& access, bool changes_value,
                              const Before& before) {
    ByteHistory& byte = bytes_[offset];
    if (!changes_value) {
      if (!byte.first_write) {
        byte.first_write = byte.last_write;
      } else if (!before(byte.last_write)) {
        std::vector<Access>& between = writes_between_[offset];
        if (between.size() < max_writes_between) between.push_back(byte.last_write);
      }
      byte.last_write = access;
      return std::nullopt;
    }

    std::optional<Access> rival;
    const auto consider = [&](const Access& earlier) {
      if (!rival && earlier && !before(earlier)) rival = earlier;
    };
    for (const Access* earlier :
         {&byte.other_read, &byte.last_read, &byte.last_write, &byte.first_write}) {
      consider(*earlier);
    }
    for (const Access& write : writes_between(offset)) consider(write);
    if (!writes_between_.empty()) writes_between_.erase(offset);
    byte = {.last_write = access};
    return rival;
  }

 private:
  static constexpr std::size_t max_writes_between = 32;

  struct ByteHistory {
    Access last_write{};
    Access first_write{};  // Of the present value, if there were several.
    Access last_read{};
    Access other_read{};
  };
  struct Free {
    void operator()(ByteHistory* bytes) const { std::free(bytes); }
  };

  const std::vector<Access>& writes_between(std::size_t offset) const {
    static const std::vector<Access> none;
    if (writes_between_.empty()) return none;
    const auto found = writes_between_.find(offset);
    return found == writes_between_.end() ? none : found->second;
  }

  std::unique_ptr<ByteHistory[], Free> bytes_;
  std::unordered_map<std::size_t, std::vector<Access>> writes_between_;
};

}  // namespace cuda_emulator
