#include <cstring>

#include "emulator/ptx/ptx_executor.hpp"

namespace cuda_emulator::ptx {
namespace {

struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const char* contents;
};

struct Header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t bytes;
  std::uint64_t entry_bytes;
};

struct Entry {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t bytes;
  std::uint64_t payload_bytes;
};

constexpr std::uint32_t header_magic = 0xBA55ED50;
constexpr std::uint16_t ptx_kind = 1;

template <typename T>
T read(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

}  // namespace

std::string_view text_in_fat_binary(const void* wrapper) {
  const char* next = static_cast<const Wrapper*>(wrapper)->contents;
  const auto header = read<Header>(next);
  next += header.bytes;
  for (const char* end = next + header.entry_bytes; header.magic == header_magic && next < end;) {
    const auto entry = read<Entry>(next);
    const char* const payload = next + entry.bytes;
    if (entry.kind == ptx_kind) return {payload, strnlen(payload, entry.payload_bytes)};
    next = payload + entry.payload_bytes;
  }
  throw Unsupported("device code that is not plain PTX");
}

}  // namespace cuda_emulator::ptx
