#include "emulator/runtime/grid.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <span>
#include <utility>

#include "emulator/runtime/machine.hpp"
#include "emulator/runtime/warp.hpp"
#include "emulator/text.hpp"

extern "C" {
uint3 threadIdx;
uint3 blockIdx;
uint3 blockDim;
uint3 gridDim;
}

namespace cuda_emulator {
namespace {

constexpr std::size_t stack_bytes = 256 << 10;
constexpr std::size_t max_argument_bytes = 4096;

// Hands Boost one of the grid's stacks, and takes it back when the thread ends.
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

}  // namespace

Grid::Grid() : threads_(device::max_block_threads) {
  const std::size_t size = stack_bytes * device::max_block_threads;
  void* const stacks = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stacks == MAP_FAILED) throw std::bad_alloc();
  madvise(stacks, size, MADV_NOHUGEPAGE);
  stacks_ = {address_of(stacks), size};
}

void Grid::run(Work& work, const Launch& launch) {
  const Operation& operation = work.operation;
  work_ = &work;
  launch_ = &launch;
  gridDim = {operation.grid[0], operation.grid[1], operation.grid[2]};
  blockDim = {operation.block[0], operation.block[1], operation.block[2]};
  block_size_ = volume(operation.block);
  for (std::uint32_t i = 0; i < block_size_; ++i) {
    threads_[i].in_block = i;
    threads_[i].index = position(i, operation.block);
    threads_[i].met_lane = {};
  }
  phase_ = 0;
  const std::uint64_t blocks = volume(operation.grid);
  for (std::uint64_t block = 0; block < blocks && machine.is_healthy(); ++block) run_block(block);
}

void Grid::run_block(std::uint64_t block) {
  block_ = block;
  ++block_stamp_;
  barrier_phase_ = phase_;
  first_thread_ = static_cast<std::uint32_t>(block * block_size_);
  blockIdx = position(block, work_->operation.grid);
  const std::span threads(threads_.data(), block_size_);
  for (Thread& thread : threads) {
    thread.state = Thread::State::ready;
    thread.in_grid = first_thread_ + thread.in_block;
    thread.accesses = 0;
  }

  std::size_t unfinished = block_size_;
  do {
    for (Thread& thread : threads) {
      if (thread.state != Thread::State::ready) continue;
      resume(thread);
      if (!machine.is_healthy()) return;
      if (thread.state == Thread::State::finished) --unfinished;
    }
  } while (unfinished > 0 && (release_warps() || release_barrier()));
  if (unfinished > 0 && machine.is_healthy()) report_deadlock();
  machine.counter.finish_block(threads);
}

void Grid::start(Thread& thread) {
  if (free_stacks_.empty()) {
    // The lowest page of each stack is a guard, so an overflow is a crash and not corruption.
    mprotect(reinterpret_cast<void*>(stacks_.begin + stacks_used_ * stack_bytes), getpagesize(),
             PROT_NONE);
    free_stacks_.push_back(stacks_used_++);
  }
  const std::size_t index = free_stacks_.back();
  free_stacks_.pop_back();
  thread.fiber = boost::context::fiber(
      std::allocator_arg, BorrowedStack{stacks_.begin + index * stack_bytes, index, &free_stacks_},
      [this](boost::context::fiber&& scheduler) {
        scheduler_ = std::move(scheduler);
        // Each thread may change its arguments, so each gets a copy, made byte by byte as on a GPU.
        alignas(64) std::array<std::uint8_t, max_argument_bytes> arguments;
        std::memcpy(arguments.data(), launch_->arguments.data(), launch_->arguments.size());
        launch_->run(arguments.data());
        machine.monitor.settle();
        running_->state = Thread::State::finished;
        return std::move(scheduler_);
      });
}

void Grid::resume(Thread& thread) {
  if (!thread.fiber) start(thread);
  threadIdx = thread.index;
  running_ = &thread;
  thread.fiber = std::move(thread.fiber).resume();
  running_ = nullptr;
}

void Grid::wait(Thread::State state, const void* return_address) {
  machine.monitor.settle();
  running_->state = state;
  running_->waiting_at = machine.program.offset_of(return_address);
  scheduler_ = std::move(scheduler_).resume();
}

void Grid::abandon() {
  // The waiting fibers are never resumed or unwound: no kernel runs after a fault.
  scheduler_ = std::move(scheduler_).resume();
  std::abort();
}

bool Grid::release_warps() {
  bool released = false;
  ++phase_;
  for (std::uint32_t first = 0; first < block_size_; first += device::warp_size) {
    const std::size_t lanes = std::min<std::size_t>(device::warp_size, block_size_ - first);
    released |= complete_warp_operations({&threads_[first], lanes}, phase_);
  }
  return released;
}

bool Grid::release_barrier() {
  const Thread* first = nullptr;
  const Thread* finished = nullptr;
  std::uint64_t agreeing = 0;
  const std::span threads(threads_.data(), block_size_);
  for (const Thread& thread : threads) {
    if (thread.state == Thread::State::finished) {
      if (finished == nullptr) finished = &thread;
      continue;
    }
    if (first == nullptr) first = &thread;
    // Optimised code may hold several copies of one barrier, so only diagnosis compares places.
    if (thread.state != Thread::State::at_barrier ||
        (machine.instrumented && thread.waiting_at != first->waiting_at)) {
      return false;
    }
    agreeing += thread.value;
  }
  if (first != nullptr && finished != nullptr && machine.is_new("barrier-skipped")) {
    machine.diagnose(
        {"barrier-skipped",
         Severity::suspicion,
         "Some threads never reach a barrier, " + describe_block(),
         {{describe_thread(*first) + " waits", {first->waiting_at}},
          {describe_thread(*finished) + " has already left the kernel", {}}},
         "A thread with no cell of its own may still have to load one for the others. "
         "Let every thread load and reach the barrier, and test the bounds after it."});
  }

  for (Thread& thread : threads) {
    if (thread.state == Thread::State::finished) continue;
    thread.state = Thread::State::ready;
    thread.result = agreeing;
  }
  barrier_phase_ = ++phase_;
  machine.monitor.barrier_passed();
  return true;
}

void Grid::report_deadlock() {
  std::vector<Witness> witnesses;
  for (const Thread& thread : std::span(threads_.data(), block_size_)) {
    if (thread.state == Thread::State::finished || witnesses.size() == 2) continue;
    if (witnesses.empty() || witnesses.front().site.front() != thread.waiting_at) {
      const bool at_barrier = thread.state == Thread::State::at_barrier;
      witnesses.push_back(
          {describe_thread(thread) + (at_barrier ? " waits" : " waits for its warp"),
           {thread.waiting_at}});
    }
  }
  machine.device_fault(
      cudaErrorLaunchFailure,
      {"barrier-divergence", Severity::fault,
       "Threads wait for each other in different places, " + describe_block(), witnesses,
       "Every thread of a block must reach the same __syncthreads(), and every lane named in a "
       "mask the same warp operation. On a GPU this may hang, or carry on with the wrong data."});
}

std::string Grid::describe_block() const {
  return text("kernel ", work_->operation.name, ", block ",
              coordinates(block_, work_->operation.grid));
}

std::string Grid::describe_thread(const Thread& thread) const {
  return "thread " + coordinates(thread.in_block, work_->operation.block);
}

}  // namespace cuda_emulator
