// Who last wrote and read each byte of an allocation. Races are found by asking whether accesses
// are ordered, never by whether they happened to collide.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <unordered_map>
#include <vector>

namespace cuda_emulator {

// What is remembered of an access.
struct Touch {
  static constexpr std::uint32_t by_host = 1U << 31;

  std::uint32_t actor = 0;   // An operation's number, or by_host and the host's time; 0 is nobody.
  std::uint32_t thread = 0;  // In its grid.
  std::uint32_t phase = 0;   // How many barriers its launch had passed, warp barriers included.
  std::uint32_t instruction : 30 = 0;
  std::uint32_t is_write : 1 = 0;
  std::uint32_t is_atomic : 1 = 0;

  explicit operator bool() const { return actor != 0; }
  bool is_host() const { return (actor & by_host) != 0; }
};

// Both recording functions take `before(earlier)`, which says whether an earlier access is certain
// to finish before the new one, and call `races_with(earlier)` for one that is not.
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

  const Touch& last_write(std::size_t offset) const { return bytes_[offset].last_write; }

  template <typename Before, typename Report>
  void read(std::size_t offset, const Touch& touch, const Before& before,
            const Report& races_with) {
    ByteHistory& byte = bytes_[offset];
    // Two readers stand for all: the last, and the one that is hardest to order a write after.
    if (byte.last_read && !before(byte.last_read) &&
        (!byte.other_read || byte.last_read.actor != touch.actor || before(byte.other_read))) {
      byte.other_read = byte.last_read;
    }
    byte.last_read = touch;

    if (!byte.last_write || before(byte.last_write)) return;
    if (byte.first_write && before(byte.first_write)) return;
    if (const std::vector<Touch>* between = writes_between(offset)) {
      for (const Touch& write : *between) {
        if (before(write)) return;
      }
    }
    races_with(byte.last_write);
  }

  template <typename Before, typename Report>
  void write(std::size_t offset, const Touch& touch, bool changes_value, const Before& before,
             const Report& races_with) {
    ByteHistory& byte = bytes_[offset];
    if (!changes_value) {
      if (!byte.first_write) {
        byte.first_write = byte.last_write;
      } else if (!before(byte.last_write)) {
        std::vector<Touch>& between = writes_between_[offset];
        if (between.size() < max_writes_between) between.push_back(byte.last_write);
      }
      byte.last_write = touch;
      return;
    }

    const Touch* rival = nullptr;
    const auto consider = [&](const Touch& earlier) {
      if (rival == nullptr && earlier && !before(earlier)) rival = &earlier;
    };
    consider(byte.other_read);
    consider(byte.last_read);
    consider(byte.last_write);
    consider(byte.first_write);
    const std::vector<Touch>* between = writes_between(offset);
    if (between != nullptr) {
      for (const Touch& write : *between) consider(write);
    }
    if (rival != nullptr) races_with(*rival);
    if (between != nullptr) writes_between_.erase(offset);
    byte = {.last_write = touch};
  }

 private:
  static constexpr std::size_t max_writes_between = 32;

  struct ByteHistory {
    Touch last_write{};
    Touch first_write{};  // Of the present value, if there were several.
    Touch last_read{};
    Touch other_read{};
  };
  struct Free {
    void operator()(ByteHistory* bytes) const { std::free(bytes); }
  };

  const std::vector<Touch>* writes_between(std::size_t offset) const {
    if (writes_between_.empty() || !bytes_[offset].first_write) return nullptr;
    const auto found = writes_between_.find(offset);
    return found == writes_between_.end() ? nullptr : &found->second;
  }

  std::unique_ptr<ByteHistory[], Free> bytes_;
  std::unordered_map<std::size_t, std::vector<Touch>> writes_between_;
};

}  // namespace cuda_emulator
