#include "emulator/ptx/instructions/services.hpp"

#include <cstdio>
#include <cstring>
#include <string>

#include "emulator/format.hpp"
#include "emulator/ptx/instructions/access.hpp"
#include "emulator/runtime/describe.hpp"

namespace cuda_emulator::ptx {
namespace {

// A thread's memory, read with the same checks as its own loads.
struct Reader {
  Warp& warp;
  unsigned lane;

  template <typename T>
  T take(U64& address) const {
    Addresses addresses{};
    addresses[lane] = rounded_up(address, sizeof(T));
    address = addresses[lane] + sizeof(T);
    T value{};
    load_bytes(warp, 1U << lane, addresses, {sizeof value}, &value, 0);
    return value;
  }
  std::string string_at(U64 address) const {
    if (address == 0) return "(null)";
    std::string text;
    while (const char c = take<char>(address)) text += c;
    return text;
  }
};

template <typename Value>
std::string printed(const std::string& specifier, Value value) {
  std::string text(std::max(std::snprintf(nullptr, 0, specifier.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specifier.c_str(), value);
  return text;
}

// The arguments lie in a buffer, each aligned to its size.
std::string convert(const Reader& reader, std::string specifier, U64& next) {
  for (std::size_t star = 0; (star = specifier.find('*')) != std::string::npos;) {
    specifier.replace(star, 1, std::to_string(reader.take<int>(next)));
  }
  const char kind = specifier.back();
  if (kind == '%') return "%";
  if (kind == 's') return printed(specifier, reader.string_at(reader.take<U64>(next)).c_str());
  if (kind == 'p') return printed(specifier, reader.take<void*>(next));
  if (std::strchr("eEfFgGaA", kind) != nullptr)
    return printed(specifier, reader.take<double>(next));
  if (std::strchr("cdiouxX", kind) == nullptr) return specifier;
  if (specifier.find_first_of("lzjt") != std::string::npos)
    return printed(specifier, reader.take<U64>(next));
  return printed(specifier, reader.take<int>(next));
}

U64 print(Warp& warp, unsigned lane, const ServiceArguments& arguments) {
  const Reader reader{warp, lane};
  const std::string format = reader.string_at(arguments[0]);
  U64 next = arguments[1];
  U64 conversions = 0;
  std::string text;
  for (std::size_t i = 0; i < format.size(); ++i) {
    const std::size_t end = format[i] == '%'
                                ? format.find_first_not_of("-+ #0123456789.*hlzjt", i + 1)
                                : std::string::npos;
    if (end == std::string::npos) {
      text += format[i];
      continue;
    }
    text += convert(reader, format.substr(i, end + 1 - i), next);
    conversions += format[end] == '%' ? 0 : 1;
    i = end;
  }
  if (warp.block.grid->limits.may_print) std::fwrite(text.data(), 1, text.size(), stdout);
  return conversions;
}

U64 fail_assertion(Warp& warp, unsigned lane, const ServiceArguments& arguments) {
  warp.fault(1U << lane, cudaErrorAssert,
             {"assertion-failed", "An assertion fails",
              fmt::format("finds that `{}` is false", Reader{warp, lane}.string_at(arguments[0]))});
}

U64 allocate(Warp& warp, unsigned /*lane*/, const ServiceArguments& arguments) {
  Grid& grid = *warp.block.grid;
  const std::lock_guard held(grid.lock);
  const U64 size = arguments[0];
  if (size > grid.limits.heap_bytes - grid.limits.heap_used) return 0;
  Allocation* memory = grid.runtime.allocations.allocate(Space::device, size,
                                                         site_in(grid.operation(), warp.site()));
  if (memory == nullptr) return 0;
  memory->device = grid.operation().device;
  memory->is_from_kernel = true;
  grid.limits.heap_used += size;
  return address_of(memory->bytes);
}

U64 release(Warp& warp, unsigned lane, const ServiceArguments& arguments) {
  if (arguments[0] == 0) return 0;
  Grid& grid = *warp.block.grid;
  std::unique_lock held(grid.lock);
  Allocation* memory = grid.runtime.allocations.find(arguments[0]);
  if (memory == nullptr || memory->freed || !memory->is_from_kernel ||
      address_of(memory->bytes) != arguments[0]) {
    held.unlock();
    warp.fault(1U << lane, cudaErrorLaunchFailure,
               {"wrong-free", "Memory is released the wrong way", "frees it",
                "A kernel may free only what malloc or new gave a kernel, and only once.",
                memory != nullptr ? story_of(*memory) : std::vector<Witness>{}});
  }
  grid.limits.heap_used -= memory->size;
  grid.runtime.allocations.release(*memory, site_in(grid.operation(), warp.site()));
  return 0;
}

U64 allocate_through_runtime(Warp& warp, unsigned lane, const ServiceArguments& arguments) {
  const U64 memory = allocate(warp, lane, {arguments[1]});
  store_result(warp, lane, arguments[0], memory);
  return memory != 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}

}  // namespace

void store_result(Warp& warp, unsigned lane, U64 address, U64 value) {
  Addresses addresses{};
  addresses[lane] = address;
  store_bytes(warp, 1U << lane, addresses, {sizeof value, Use::write}, &value, 0);
}

Service find_service(std::string_view name) {
  if (name == "vprintf") return print;
  if (name == "__assertfail") return fail_assertion;
  if (name == "malloc" || name == "__nv_aligned_device_malloc") return allocate;
  if (name == "__cudaCDP2Malloc") return allocate_through_runtime;
  if (name == "free" || name == "__cudaCDP2Free") return release;
  return find_runtime_service(name);
}

}  // namespace cuda_emulator::ptx
