// Puts into words what the observers find. It runs once for each cause, so it is kept apart from
// their work on each event, which has to be fast.
#include <utility>

#include "emulator/analysis/convergence.hpp"
#include "emulator/analysis/doubtful_fills.hpp"
#include "emulator/analysis/races.hpp"
#include "emulator/analysis/shared_memory.hpp"
#include "emulator/analysis/unwritten_reads.hpp"
#include "emulator/format.hpp"
#include "emulator/runtime/describe.hpp"
#include "emulator/text.hpp"

namespace cuda_emulator {

void Convergence::report(const BlockBarrier& barrier, ThreadId exited) {
  has_reported_barrier_ = true;
  findings_.add({"barrier-skipped",
                 Severity::suspicion,
                 "Some threads never reach a barrier, " + describe(*exited.block),
                 {{describe(barrier.first_waiting) + " waits", {barrier.instruction}},
                  {describe(exited) + " has already left the kernel", {}}},
                 "Put the barrier outside every branch that only some threads take. Even a thread "
                 "with no element of its own may have to load one for the others, and wait."});
}

void Convergence::report(const Shuffle& shuffle) {
  has_reported_shuffle_ = true;
  findings_.add(
      {"shuffle-from-inactive-lane",
       Severity::suspicion,
       "A shuffle reads a lane that takes no part, " + describe(*shuffle.thread.block),
       {{fmt::format("{} reads lane {}", describe(shuffle.thread), shuffle.source_lane),
         {shuffle.instruction}}},
       "That lane has left the kernel or is not in the mask, so the value is undefined."});
}

void SharedMemory::fault_too_much(std::size_t total, std::size_t limit) const {
  findings_.fault(cudaErrorLaunchOutOfResources,
                  {"invalid-launch", "Too much shared memory",
                   "brings the block's total to " + counted(total, "byte"),
                   fmt::format("The limit is {}.", limit)});
}

void UnwrittenReads::report(Kind kind, const Access& access, std::size_t offset) {
  const Allocation& allocation = *access.allocation;
  reported_[kind] = true;
  constexpr std::array<const char*, kinds> causes{"unwritten-read", "unwritten-shared-read",
                                                  "unwritten-host-read"};
  findings_.suspect(
      {causes[kind],
       kind == shared ? "Read of uninitialised shared memory" : "Read of uninitialised memory",
       "reads " + describe_part(allocation, address_of(allocation.bytes + offset), 1),
       kind == shared ? "Shared memory is uninitialised when a block starts, so some thread must "
                        "store each element before it is read."
                      : "Newly allocated memory holds garbage until something writes to it. It "
                        "often happens to be zero, so this can seem to work.",
       story_of(allocation), false, access.thread});
}

void DoubtfulFills::report(const Access& access) {
  const Allocation::Fill fill = access.allocation->doubtful_fill.value();
  access.allocation->doubtful_fill.reset();
  findings_.add(
      {"memset-of-numbers",
       Severity::suspicion,
       "cudaMemset sets bytes, not numbers",
       {{fmt::format("it sets every byte to {}", fill.value), fill.site},
        {fmt::format("{} reads {} of them as one value", describe(access.thread), access.size),
         {access.instruction}}},
       fmt::format("An int made of such bytes is {}. Only 0 and -1 come out as they went in. For "
                   "any other number, fill the array with a kernel, or copy it from the host.",
                   static_cast<int>(fill.value * 0x01010101U))});
}

void Races::report_giving_up() {
  findings_.add({"races-unchecked",
                 Severity::suspicion,
                 "From here on, races are not looked for",
                 {},
                 "The program has passed more barriers than the emulator can count."});
}

Witness Races::issuer_of(Touch touch, const std::string& object) const {
  const char* verb = touch.is_write() ? "writes" : "reads";
  if (!is_by_host(touch)) {
    const Operation& operation = streams_.work(order_.span_of(touch).work).operation;
    return {fmt::format("{} {} {}", describe(operation), verb, object), operation.site};
  }
  const auto [instruction, purpose] = origins_[touch.place];
  if (purpose != nullptr) return {fmt::format("{} {}", findings_.hosting_process, purpose), {}};
  return {fmt::format("the host {} {}", verb, object), {instruction}};
}

Diagnosis Races::race_in_launch(bool shared, const std::string& object, Touch earlier,
                                Touch later) const {
  const Operation& kernel = launch_->work.operation;
  const auto block_of = [&](Touch touch) { return order_.span_of(touch).block; };
  const auto witness = [&](Touch touch, const std::string& what) -> Witness {
    const std::string block = " of block " + coordinates(block_of(touch), kernel.grid);
    return {fmt::format("thread {}{} {} {}", coordinates(touch.thread, kernel.block),
                        shared ? "" : block, touch.is_write() ? "writes" : "reads", what),
            site_in(kernel, origins_[touch.place].first)};
  };
  const std::vector<Witness> both{witness(earlier, object), witness(later, "it")};
  const bool is_one_block = block_of(earlier) == block_of(later);
  if (!shared) {
    std::string explanation =
        "Threads run in any order, and __syncthreads() orders only those of one block. Give "
        "each value one writer, and leave what one launch writes for the next launch to read.";
    if (!is_one_block && (earlier.kind == Touch::in_block || later.kind == Touch::in_block)) {
      explanation =
          "An atomic function whose scope is the block is atomic only among that block's threads.";
    } else if (earlier.is_volatile() && later.is_volatile()) {
      explanation =
          "volatile makes each access go to memory, but another thread can still come between a "
          "load and a store. Only an atomic function does both in one step.";
    } else if (earlier.is_plain() != later.is_plain()) {
      explanation =
          "An atomic function is safe only against other atomic functions, and __syncthreads() "
          "orders only the threads of one block. Set the value before the launch, and read it "
          "after. If an atomic says that it is ready, put __threadfence() before that atomic.";
    } else if (earlier.place == later.place && !order_.has_acquired(later)) {
      explanation =
          "Two threads store to the same element, and either may come last. Check the index, its "
          "stride and the bounds test, and whether only one thread should store this.";
    } else if (order_.has_acquired(later)) {
      explanation +=
          " If a flag or a lock is meant to order the two, the first thread needs a "
          "__threadfence() between its access and its atomic write.";
    }
    return {"global-memory-race", Severity::error, "Race in global memory, kernel " + kernel.name,
            both, explanation};
  }
  std::string explanation =
      "No barrier lies between the two, so either may come first. On a GPU this often works, and "
      "sometimes does not.";
  if (order_.has_passed_a_barrier()) {
    explanation +=
        " The kernel does have a barrier. Is it a __syncthreads() between these two, and outside "
        "any loop that some threads run more often than others? In a loop, one round's stores "
        "also need a barrier after the last round's loads.";
  }
  const bool is_one_warp = earlier.thread / device::warp_size == later.thread / device::warp_size;
  if (is_one_warp && (order_.has_passed_a_barrier() || volume(kernel.block) <= device::warp_size)) {
    explanation +=
        " Even the lanes of one warp need not run in lockstep. __syncwarp() orders those, and "
        "__syncthreads() the whole block.";
  }
  return {"shared-memory-race", Severity::error,
          "Race in shared memory, " + describe(Block{launch_, block_of(later)}), both, explanation};
}

Scene Races::scene_of(const Allocation& allocation, AddressRange bytes, Touch earlier,
                      Touch later) const {
  Scene scene{describe(allocation), allocation.size, static_cast<std::int64_t>(bytes.begin),
              bytes.size};
  if (!order_.is_of_this_launch(earlier) || !order_.is_of_this_launch(later)) return scene;
  scene.grid = launch_->work.operation.grid;
  scene.block = launch_->work.operation.block;
  for (const Touch touch : {earlier, later}) {
    scene.actors.push_back({order_.span_of(touch).block, touch.thread, touch.is_write()});
  }
  return scene;
}

// Whether a call lies between the two of which CUDA says only that it may wait.
bool Races::usually_waits(Touch earlier, Touch later) const {
  if (is_by_host(earlier)) return false;
  const Operation& first = streams_.work(order_.span_of(earlier).work).operation;
  if (is_by_host(later)) return streams_.may_have_waited_for(first);
  return streams_.work(order_.span_of(later).work).operation.may_wait_for(first);
}

std::optional<Diagnosis> Races::race_with_message(const std::string& object, Touch one,
                                                  Touch other) const {
  // Work runs late, so only its number tells which the host asked for first.
  const auto number_of = [&](Touch touch) {
    return is_by_host(touch) ? ~0U : order_.span_of(touch).work;
  };
  const auto is_message = [&](Touch touch) {
    return !is_by_host(touch) && streams_.work(number_of(touch)).operation.is_message();
  };
  if (number_of(other) < number_of(one)) std::swap(one, other);
  const auto race = [&](const char* cause, const char* headline, const char* explanation) {
    return Diagnosis{cause,
                     Severity::error,
                     headline,
                     {issuer_of(one, object), issuer_of(other, "it")},
                     explanation};
  };
  if (is_message(one) && is_message(other) && one.is_write() && other.is_write()) {
    return race("messages-overlap", "Two messages are received into the same bytes",
                "Give each a buffer, or a part of one, of its own.");
  }
  if (is_message(one) && one.is_write()) {
    return race("used-before-received", "A buffer is used before its message has arrived",
                "MPI_Irecv only says where the message is to go. Call MPI_Wait or MPI_Waitall "
                "first, and give each message a buffer of its own.");
  }
  if (is_message(one)) {
    return race(
        "changed-while-sent", "A buffer is overwritten while it is being sent",
        "MPI may read the buffer until MPI_Wait or MPI_Waitall says that the send is over.");
  }
  if (!is_message(other)) return std::nullopt;
  if (other.is_write()) {
    return race("received-too-early", "A message is received into a buffer that is still in use",
                "MPI knows nothing of streams. Wait for the GPU's work on that buffer first.");
  }
  return race("sent-too-early", "A buffer is sent before its copy has finished",
              "The GPU's work was only queued, and MPI knows nothing of streams. Call "
              "cudaStreamSynchronize on that stream before you send.");
}

// Between operations it is the launch that is out of order, not a line inside the kernel.
Diagnosis Races::race_of(Kind kind, const Allocation& allocation, Touch earlier,
                         Touch later) const {
  const std::string object = allocation.name.empty() ? "an element" : allocation.name;
  if (kind == in_shared || kind == in_global)
    return race_in_launch(kind == in_shared, object, earlier, later);
  if (auto race = race_with_message(object, earlier, later)) return std::move(*race);
  const std::string strictness = usually_waits(earlier, later) ? stricter_than_a_gpu : "";
  if (kind == between_streams) {
    const Witness first = issuer_of(earlier, object);
    const std::string explanation =
        earlier.is_write() && first.text.starts_with("cudaMemcpy in the default stream")
            ? "cudaMemcpy to the device may return before the last bytes have arrived, and a "
              "non-blocking stream does not wait for the default one. Call "
              "cudaDeviceSynchronize() after the copy, or make the copy in that stream."
            : "Nothing orders the two: work in different streams may run in any order unless an "
              "event ties it together. On a GPU short work tends to run as issued, which hides "
              "this. If your events are right, check the ranges: one of the two may cover the "
              "wrong bytes." +
                  strictness;
    return {"stream-race",
            Severity::error,
            "Race between two streams",
            {first, issuer_of(later, "it")},
            explanation};
  }
  return {"host-race",
          Severity::error,
          "The host uses memory that queued work also uses",
          {issuer_of(is_by_host(earlier) ? later : earlier, object),
           issuer_of(is_by_host(earlier) ? earlier : later, "it")},
          "Launches and asynchronous copies return before they have run, and the host has not "
          "waited for this one. Synchronise with its stream, or with the device, first." +
              strictness};
}

}  // namespace cuda_emulator
