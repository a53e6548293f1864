// What the emulator saw a program do. This is plain data, and all that leaves a run.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace cuda_emulator {

// A place in the program: addresses in its file, the innermost call first. May be empty.
using Site = std::vector<std::uint32_t>;

// Code that nvcc compiled for the device has no address. Its entries have this bit set.
constexpr std::uint32_t device_code = 1U << 31;

struct Place {
  std::string path;
  int line = 0;
};

enum class Severity {
  suspicion,  // Right programs do this too, but it may be why a result is wrong.
  error,      // Wrong whatever the result. The program carried on.
  fault,      // The kernel, or the whole program, could not go on.
};

struct Witness {
  std::string text;  // "thread (1, 0) writes it"
  Site site;
};

// Where in memory something happened, and which threads were there. It is for a picture.
struct Scene {
  struct Actor {
    std::uint64_t block = 0;
    std::uint32_t thread = 0;
    bool writes = false;
  };

  std::string memory{};  // Empty if there is no scene.
  std::uint64_t bytes = 0;
  std::int64_t offset = 0;
  std::uint64_t size = 0;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::vector<Actor> actors{};  // The first witnesses, if they are threads of one kernel.
};

struct Diagnosis {
  std::string cause;  // A stable name, such as "shared-memory-race".
  Severity severity = Severity::error;
  std::string headline;
  std::vector<Witness> witnesses;
  std::string explanation;
  Scene scene{};
};

enum class Space { heap, pinned, device, managed, constant, shared, stream, event, graph };

// Something that a program acquires and must give back.
struct Resource {
  Space space = Space::heap;
  std::uint64_t bytes = 0;
  Site site;
};

struct KernelCounts {
  std::uint64_t global_loads = 0;  // One for each load instruction of each thread, however wide.
  std::uint64_t global_stores = 0;
  std::uint64_t global_atomics = 0;
  std::uint64_t global_bytes_loaded = 0;
  std::uint64_t global_bytes_stored = 0;
  std::uint64_t shared_loads = 0;
  std::uint64_t shared_stores = 0;
  std::uint64_t shared_bytes_stored = 0;
  std::uint64_t shared_loads_from_others = 0;  // Of a value that another thread stored.
  std::uint64_t host_accesses = 0;             // To pinned memory, over PCIe.
  std::uint64_t barriers = 0;
  std::uint64_t shuffles = 0;  // One for each lane that receives another lane's value.
  std::uint64_t busiest_thread_accesses = 0;  // Global loads, stores and atomics.
  std::uint64_t warp_requests = 0;            // These two need Options::count_sectors.
  std::uint64_t sectors = 0;
  std::uint64_t steps = 0;  // Needs Options::record_paths.
  // The bits that are set in all global loads, and in all stores. These need Options::follow_data.
  std::uint64_t ones_loaded = 0;
  std::uint64_t ones_stored = 0;
  std::uint64_t shared_bytes_loaded = 0;
  // These come from the PTX executor alone. The first two need Options::count_sectors.
  std::uint64_t shared_wavefronts = 0;
  std::uint64_t ideal_shared_wavefronts = 0;  // With no bank conflict.
  std::uint64_t tensor_multiply_adds = 0;
};

enum class OperationKind { upload, download, local_copy, fill, kernel, send, receive };

// A call that holds up the host, or one stream, until earlier work is over.
struct Wait {
  // An event that is recorded in the default stream holds up every blocking stream.
  enum class Kind { by_host, for_event, in_default_stream };

  Kind kind = Kind::by_host;
  Site site;
  std::vector<std::uint32_t> positions;  // For each stream, the last that it may wait for.
};

// One piece of work given to a stream.
struct Operation {
  OperationKind kind = OperationKind::kernel;
  std::string name;  // The kernel, or the call.
  Site site;
  std::uint32_t stream = 0;    // 1 is the default stream.
  std::uint32_t position = 0;  // In its stream.
  // For each stream, the last position that this may have to wait for.
  std::vector<std::uint32_t> may_follow;
  std::uint64_t bytes = 0;
  bool pageable = false;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  KernelCounts counts;
  std::string stream_name;  // For findings: "the default stream".
  int device = 0;
  std::vector<Wait> waits;  // The host's since the last operation, and those of its own stream.
  std::uint32_t graph_launch = 0;  // Which launch of a graph issued it, counting from 1.

  bool is_message() const { return kind == OperationKind::send || kind == OperationKind::receive; }
  bool may_wait_for(const Operation& other) const {
    return other.stream < may_follow.size() && may_follow[other.stream] >= other.position;
  }
  bool free_to_overlap(const Operation& other) const {
    return !may_wait_for(other) && !other.may_wait_for(*this);
  }
};

// Which threads ran a stretch of kernel code, and how often, as a hash.
struct PathMark {
  std::uint32_t address = 0;
  std::uint64_t visitors = 0;
  std::uint32_t after = 0;  // The stretch that its first visitor came from.
  bool operator==(const PathMark&) const = default;
};

// The work between two events whose time was read.
struct TimedSpan {
  Site site;  // Of the second event's record.
  std::uint64_t bytes_uploaded = 0;
  std::uint64_t bytes_downloaded = 0;
  std::uint64_t kernels = 0;
};

struct Trace {
  std::vector<Diagnosis> diagnoses;  // The first of each cause, in the order found.
  std::vector<Operation> operations;
  std::vector<Resource> acquired;  // From CUDA. The host's heap is too busy to list.
  std::vector<PathMark> paths;     // Needs Options::record_paths.
  std::vector<TimedSpan> timed;
  // What the host stored in allocated memory, by the place in its code, and how much it loaded from
  // there. These need Options::follow_data.
  std::vector<Resource> host_stores;
  std::uint64_t host_bytes_loaded = 0;
  std::uint64_t peak_device_bytes = 0;
  std::uint32_t timed_copies = 0;  // Copies that lay between two events whose time was read.
  // A CRC of all the data that the host gave the device. A CRC is linear, so the digests of several
  // runs can be combined with XOR just as their data could.
  std::uint32_t upload_digest = 0;
  bool failure_injected = false;
  bool gave_a_time = false;
};

// What to measure, and the experiments that can be made on a program.
struct Options {
  bool record_paths = false;
  bool count_sectors = false;
  bool track_memory = true;      // Off, only bounds are checked, and large arrays are cheap.
  bool zero_new_memory = false;  // Instead of garbage: does the result depend on it?
  bool nan_new_memory = false;   // The usual garbage is tiny as a float, and hides in a sum.
  int kernels_to_run = -1;       // Later launches are checked, and then do nothing. -1 is all.
  bool scramble_shared = false;  // Each barrier destroys shared memory: was it really used?
  int failing_allocation = -1;   // Which CUDA allocation fails, counting from 0.
  int failing_launch = -1;
  bool follow_data = false;
  bool count = true;
  bool doubt_fills = false;            // Note a cudaMemset that seems meant to set whole numbers.
  bool launches_cooperatively = true;  // Not every real device can.
};

}  // namespace cuda_emulator
