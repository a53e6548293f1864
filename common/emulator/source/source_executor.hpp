// Runs a kernel that g++ compiled: one block at a time, each thread as a fiber that runs until it
// has to wait. The order is fixed, so a run repeats exactly.
#pragma once

#include <boost/context/fiber_fcontext.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "emulated/rewritten.h"
#include "emulator/runtime/launch.hpp"
#include "emulator/runtime/runtime.hpp"
#include "emulator/source/gate.hpp"
#include "emulator/source/thread.hpp"

namespace cuda_emulator {

// What each thread runs: a closure, and the bytes that it captured.
struct KernelBody {
  void (*run)(void* arguments) = nullptr;
  std::vector<std::uint8_t> arguments;
};

class SourceExecutor final : public Executor {
 public:
  explicit SourceExecutor(Runtime& runtime);
  ~SourceExecutor() override;

  ThreadId running() const override { return running_ != nullptr ? running_->id : ThreadId{}; }
  Site call_stack() const override { return runtime.program.here(); }
  void abandon_launch() override;
  std::uint64_t pass_of(ThreadId thread) const override {
    return threads_[thread.in_block].passes.digest();
  }

  KernelFacts facts_of(const void* kernel) override;

  void run(const Launch& launch, const KernelBody& body);
  // The running thread, for `what`, which only a kernel may call.
  Thread& kernel_thread(const char* what) {
    if (running_ == nullptr) fault_outside_kernel(what);
    return *running_;
  }
  void note_step(std::uint32_t address, std::uintptr_t stack) {
    if (runtime.options.count_sectors) running_->passes.step(address, stack, loop_ends_);
    if (runtime.options.record_paths) runtime.observer().on_step(running_->id, address);
  }
  // For the running thread. It comes back once the others that it waits for have arrived.
  void wait(Thread::State state, const void* return_address);
  // Before and after an atomic or volatile read, which may be waiting for another thread.
  void yield_if_spinning(const void* address);
  void note_poll(const void* address, std::size_t size);
  [[noreturn]] void fault_endless() const;
  [[noreturn]] void fault_warp_operation() const;

  Runtime& runtime;
  abi::Gate gate;
  // A stack, because evaluating one launch's arguments may launch another kernel.
  std::vector<Configuration> configurations;
  std::vector<const abi::KernelEntry*> kernels;
  bool block_has_named_dynamic_shared = false;
  long long cycles = 0;

 private:
  std::span<Thread> threads() { return {threads_.data(), block_.size}; }
  void run_block();
  void start(boost::context::fiber& fiber);
  void resume(Thread& thread);
  bool release_warps();
  bool release_barrier();
  void fault_deadlock();
  [[noreturn]] void fault_waiting_for_later_block() const;
  [[noreturn]] void fault_outside_kernel(const char* what) const;

  AddressRange stacks_;
  std::vector<std::size_t> free_stacks_;
  std::size_t stacks_used_ = 0;
  std::vector<Thread> threads_;
  std::vector<boost::context::fiber> fibers_;  // One for each thread.
  boost::context::fiber scheduler_;
  Thread* running_ = nullptr;
  const KernelBody* body_ = nullptr;
  Block block_;
  bool has_yielded_ = false;
  Passes::LoopEnds loop_ends_;
};

// Only for entry points, which a program calls with no context. The run defines it.
SourceExecutor& current_executor();

}  // namespace cuda_emulator
