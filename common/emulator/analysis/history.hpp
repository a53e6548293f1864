// Who last wrote and read each part of an allocation.
//
// A page has one record for all of it until someone touches less, then one for each word, and for
// each byte only if it must.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/analysis/touch.hpp"

namespace cuda_emulator {

class History {
 public:
  struct Record {
    Touch write;
    // Two readers stand for all: the last, and the one that is hardest to order a write after.
    // Under an atomic write, `other` is the plain access that later atomic ones must follow too.
    Touch read;
    Touch other;
  };

  // Another write of the value that a record's own write stored.
  struct Peer {
    Touch write;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  explicit History(std::size_t bytes) : bytes_(bytes), pages_(bytes / page_bytes + 1) {}

  // Calls visit(record, offset, size) for each record of the range.
  template <typename Visit>
  [[gnu::always_inline]] void for_each(std::size_t offset, std::size_t size, const Visit& visit) {
    for (const std::size_t end = offset + size; offset < end;) {
      Page& page = pages_[offset / page_bytes];
      if (((offset | (end - offset)) & (page.grain - 1)) != 0) refine(page, offset, end);
      const std::size_t step = std::min<std::size_t>(page.grain, end - offset);
      visit(page.records[offset % page_bytes >> page.shift], offset, step);
      offset += step;
    }
  }

  // The records of an aligned access, if it covers each of them whole.
  std::span<Record> records_of(std::size_t offset, std::size_t size) {
    const Page& page = pages_[offset / page_bytes];
    return {&page.records[offset % page_bytes >> page.shift], size >> page.shift};
  }

  const Touch& last_write(std::size_t offset) const {
    const Page& page = pages_[offset / page_bytes];
    return page.records[offset % page_bytes >> page.shift].write;
  }

  std::vector<Peer>& peers_near(std::size_t offset) { return peers_[offset / word_bytes]; }
  void forget_peers(std::size_t offset, std::size_t size) {
    const auto found = peers_.find(offset / word_bytes);
    if (found == peers_.end()) return;
    std::erase_if(found->second, [&](const Peer& peer) { return peer.offset - offset < size; });
    if (found->second.empty()) peers_.erase(found);
  }

  static constexpr std::size_t word_bytes = 4;

 private:
  static constexpr std::size_t page_shift = 12;
  static constexpr std::size_t page_bytes = 1 << page_shift;

  struct Page {
    std::unique_ptr<Record[]> records = std::make_unique<Record[]>(1);
    std::uint32_t grain = page_bytes;
    std::uint32_t shift = page_shift;
  };

  [[gnu::noinline]] void refine(Page& page, std::size_t offset, std::size_t end) {
    const std::size_t first = offset - offset % page_bytes;
    const std::size_t last = std::min(first + page_bytes, bytes_);
    // The end of the page is a boundary at any grain.
    const std::size_t edges = offset | (end < last ? end : 0);
    if ((edges & (page.grain - 1)) == 0) return;
    const std::uint32_t shift = __builtin_ctzl(edges | word_bytes);
    const std::size_t count = ((last - first) >> shift) + 1;
    auto finer = std::make_unique<Record[]>(count);
    for (std::size_t i = 0; (i << shift) < last - first; ++i) {
      finer[i] = page.records[i >> (page.shift - shift)];
    }
    page = {std::move(finer), 1U << shift, shift};
  }

  std::size_t bytes_;
  std::vector<Page> pages_;
  std::unordered_map<std::size_t, std::vector<Peer>> peers_;  // By word.
};

}  // namespace cuda_emulator
