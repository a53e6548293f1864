// What is remembered of an access, in eight bytes.
#pragma once

#include <bit>
#include <cstdint>

#include "emulator/runtime/events.hpp"

namespace cuda_emulator {

struct Touch {
  enum Kind : std::uint32_t {
    plain_read,
    plain_write,
    volatile_read,
    volatile_write,
    atomic_read,
    atomic_write,
    swap,      // By atomicCAS.
    in_block,  // An atomic function whose scope is its block.
  };
  static constexpr std::uint32_t places = 1U << 17;

  std::uint32_t epoch = 0;  // Ordering knows who ran then. 0 is nobody.
  std::uint32_t thread : 10 = 0;
  std::uint32_t place : 17 = 0;  // Races knows which instruction that is.
  Kind kind : 3 = plain_read;
  // Of a write that stored what was there already:
  std::uint32_t is_harmless : 1 = 0;  // every thread would have found that value anyway;
  std::uint32_t has_peers : 1 = 0;    // other writes stored it too, and History has them.

  explicit operator bool() const { return epoch != 0; }
  bool is_plain() const { return kind <= plain_write; }
  bool is_volatile() const { return kind == volatile_read || kind == volatile_write; }
  bool is_write() const { return (kind & 1) != 0 || kind == swap; }

  static Kind kind_of(Use use, Manner manner) {
    const bool reads = use == Use::read;
    switch (manner) {
      case Manner::plain:
        return use == Use::atomic ? atomic_write : reads ? plain_read : plain_write;
      case Manner::marked_volatile: return reads ? volatile_read : volatile_write;
      case Manner::exchange:
      case Manner::atomic: return reads ? atomic_read : atomic_write;
      case Manner::atomic_in_block: return reads ? atomic_read : in_block;
      case Manner::compare_and_swap: return swap;
    }
    return plain_read;
  }
};

// A Touch as one number. Storing a bit-field and then loading the whole stalls the processor.
using Bits = std::uint64_t;
[[gnu::always_inline]] inline Bits bits(const Touch& touch) { return std::bit_cast<Bits>(touch); }

}  // namespace cuda_emulator
