#include "emulator/source/source_executor.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "emulator/source/warp.hpp"

extern "C" {
uint3 threadIdx;
uint3 blockIdx;
uint3 blockDim;
uint3 gridDim;

// A debugger sets the first to a block's and a thread's indices, and stops at the second.
volatile unsigned cuda_emulator_chosen_thread[6] = {~0U};
[[gnu::noinline]] void cuda_emulator_chosen_thread_starts() { asm volatile(""); }
}

namespace cuda_emulator {
namespace {

constexpr std::size_t stack_bytes = 256 << 10;
constexpr std::uint32_t polls_in_a_turn = 16;
constexpr std::uint32_t polls_in_vain = 1 << 16;

// Hands Boost one of the executor's stacks, and takes it back when the thread ends.
struct BorrowedStack {
  std::uintptr_t bottom;
  std::size_t index;
  std::vector<std::size_t>* free_stacks;

  boost::context::stack_context allocate() const {
    // Staggered, or the tops of all stacks would compete for the same few cache lines.
    const std::size_t size = stack_bytes - index % 32 * 512;
    boost::context::stack_context stack;
    stack.size = size;
    stack.sp = reinterpret_cast<void*>(bottom + size);
    return stack;
  }
  void deallocate(boost::context::stack_context& /*stack*/) const { free_stacks->push_back(index); }
};

uint3 position(std::uint64_t index, const Extent& extent) {
  return {static_cast<unsigned>(index % extent[0]),
          static_cast<unsigned>(index / extent[0] % extent[1]),
          static_cast<unsigned>(index / extent[0] / extent[1])};
}

bool is_chosen() {
  const volatile unsigned* chosen = cuda_emulator_chosen_thread;
  return blockIdx.x == chosen[0] && blockIdx.y == chosen[1] && blockIdx.z == chosen[2] &&
         threadIdx.x == chosen[3] && threadIdx.y == chosen[4] && threadIdx.z == chosen[5];
}

}  // namespace

SourceExecutor::SourceExecutor(Runtime& runtime)
    : runtime(runtime), threads_(device::max_block_threads), fibers_(device::max_block_threads) {
  const std::size_t size = stack_bytes * device::max_block_threads;
  void* const stacks = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stacks == MAP_FAILED) throw std::bad_alloc();
  madvise(stacks, size, MADV_NOHUGEPAGE);
  stacks_ = {address_of(stacks), size};
  gate.own_stack = runtime.program.host_stack();
}

SourceExecutor::~SourceExecutor() {
  fibers_.clear();  // One that never ended is unwound on its own stack.
  munmap(reinterpret_cast<void*>(stacks_.begin), stacks_.size);
}

void SourceExecutor::run(const Launch& launch, const KernelBody& body) {
  const Operation& operation = launch.work.operation;
  body_ = &body;
  gridDim = {operation.grid[0], operation.grid[1], operation.grid[2]};
  blockDim = {operation.block[0], operation.block[1], operation.block[2]};
  block_ = {&launch, 0, static_cast<std::uint32_t>(volume(operation.block))};
  for (std::uint32_t i = 0; i < block_.size; ++i) {
    threads_[i].id = {&block_, i};
    threads_[i].index = position(i, operation.block);
  }
  gate.own_stack = stacks_;
  gate.reports_steps = runtime.options.record_paths || runtime.options.count_sectors;
  for (; block_.index < volume(operation.grid) && runtime.findings.device_works(); ++block_.index) {
    blockIdx = position(block_.index, operation.grid);
    run_block();
  }
  gate.own_stack = runtime.program.host_stack();
  gate.reports_steps = false;
}

void SourceExecutor::run_block() {
  block_has_named_dynamic_shared = false;
  for (Thread& thread : threads()) thread.state = Thread::State::ready;
  runtime.observer().on_block_begin(block_);

  std::size_t unfinished = block_.size;
  do {
    has_yielded_ = false;
    for (Thread& thread : threads()) {
      if (thread.state != Thread::State::ready) continue;
      resume(thread);
      if (!runtime.findings.device_works()) return;
      if (thread.state == Thread::State::finished) --unfinished;
    }
  } while (unfinished > 0 && (release_warps() || has_yielded_ || release_barrier()));
  if (unfinished > 0) fault_deadlock();
  runtime.observer().on_block_end(block_);
}

void SourceExecutor::start(boost::context::fiber& fiber) {
  if (free_stacks_.empty()) {
    // The lowest page of each stack is a guard, so an overflow is a crash and not corruption.
    mprotect(reinterpret_cast<void*>(stacks_.begin + stacks_used_ * stack_bytes), getpagesize(),
             PROT_NONE);
    free_stacks_.push_back(stacks_used_++);
  }
  const std::size_t index = free_stacks_.back();
  free_stacks_.pop_back();
  fiber = boost::context::fiber(
      std::allocator_arg, BorrowedStack{stacks_.begin + index * stack_bytes, index, &free_stacks_},
      [this](boost::context::fiber&& scheduler) {
        scheduler_ = std::move(scheduler);
        // Each thread may change its arguments, so each gets a copy, made byte by byte as on a GPU.
        void* const arguments = __builtin_alloca_with_align(body_->arguments.size(), 512);
        std::memcpy(arguments, body_->arguments.data(), body_->arguments.size());
        running_->polled = nullptr;
        running_->passes.start();
        if (is_chosen()) cuda_emulator_chosen_thread_starts();
        body_->run(arguments);
        runtime.observer().on_stores_done();
        running_->state = Thread::State::finished;
        return std::move(scheduler_);
      });
}

void SourceExecutor::resume(Thread& thread) {
  boost::context::fiber& fiber = fibers_[thread.id.in_block];
  if (!fiber) start(fiber);
  threadIdx = thread.index;
  running_ = &thread;
  fiber = std::move(fiber).resume();
  running_ = nullptr;
}

void SourceExecutor::wait(Thread::State state, const void* return_address) {
  runtime.observer().on_stores_done();
  running_->state = state;
  running_->waiting_at = runtime.program.offset_of(return_address);
  scheduler_ = std::move(scheduler_).resume();
}

void SourceExecutor::yield_if_spinning(const void* address) {
  const std::uint32_t polls = running_->polled == address ? running_->polls : 0;
  if (polls == 0 || polls % polls_in_a_turn != 0) return;
  const bool is_last_block = block_.index + 1 == volume(block_.launch->work.operation.grid);
  if (polls >= polls_in_vain && !is_last_block) fault_waiting_for_later_block();
  has_yielded_ = true;
  wait(Thread::State::ready, nullptr);
}

void SourceExecutor::note_poll(const void* address, std::size_t size) {
  std::uint64_t value = 0;
  std::memcpy(&value, address, std::min(size, sizeof value));
  Thread& thread = *running_;
  thread.polls = thread.polled == address && thread.polled_value == value ? thread.polls + 1 : 0;
  thread.polled = address;
  thread.polled_value = value;
}

// The waiting fibers are never resumed: no kernel runs after a fault.
void SourceExecutor::abandon_launch() { scheduler_ = std::move(scheduler_).resume(); }

bool SourceExecutor::release_warps() {
  bool released = false;
  for (std::uint32_t first = 0; first < block_.size; first += device::warp_size) {
    const std::size_t lanes = std::min<std::size_t>(device::warp_size, block_.size - first);
    released |= complete_warp_operations(threads().subspan(first, lanes), runtime.observer());
  }
  return released;
}

bool SourceExecutor::release_barrier() {
  const Thread* first = nullptr;
  std::optional<ThreadId> exited;
  std::uint64_t agreeing = 0;
  for (const Thread& thread : threads()) {
    if (thread.state == Thread::State::finished) {
      if (!exited) exited = thread.id;
      continue;
    }
    if (first == nullptr) first = &thread;
    // Optimised code may hold several copies of one barrier, so only diagnosis compares places.
    if (thread.state != Thread::State::at_barrier ||
        (runtime.is_diagnosing() && thread.waiting_at != first->waiting_at)) {
      return false;
    }
    agreeing += thread.value;
  }
  if (first == nullptr) return false;
  runtime.observer().on_block_barrier({first->id, exited, first->waiting_at});
  for (Thread& thread : threads()) {
    if (thread.state == Thread::State::finished) continue;
    thread.state = Thread::State::ready;
    thread.result = agreeing;
  }
  return true;
}

}  // namespace cuda_emulator
