// Runs the device code that nvcc made, a warp at a time.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emulator/ptx/graphs.hpp"
#include "emulator/ptx/image.hpp"
#include "emulator/ptx/multiprocessor.hpp"
#include "emulator/runtime/launch.hpp"
#include "emulator/runtime/sampler.hpp"

namespace cuda_emulator::ptx {

// Four small GPUs of compute capability 8.0, which is what nvcc is told to compile for.
constexpr device::Model model{.count = 4,
                              .major = 8,
                              .minor = 0,
                              .shared_bytes_on_request = 96 << 10,
                              .memory_bytes = std::size_t{8} << 30,
                              .diagnosed_memory_bytes = std::size_t{4} << 30,
                              .honours_usual_waits = true,
                              .multiprocessors = {.shared_bytes = 96 << 10}};

// What each compiled file tells the runtime before main().
struct Registration {
  const void* fat_binary = nullptr;
  const Module* module = nullptr;  // Once it has been read.
  std::vector<std::pair<void**, std::string>> managed_variables{};
};

struct Symbol {
  Registration* file = nullptr;
  std::string name;
};

// A kernel, as one device has it.
struct LoadedKernel {
  const Code* code = nullptr;
  std::string name;
  KernelFacts facts;
  std::vector<const SharedVariable*> shared;
  bool makes_calls = false;
  bool may_wait_for_blocks = false;
};

struct LaunchRequest {
  const void* function = nullptr;  // The host's stub.
  Configuration configuration;
  void** arguments = nullptr;
  bool is_cooperative = false;
  Site site{};
};

class PtxExecutor final : public Executor {
 public:
  explicit PtxExecutor(Runtime& runtime);

  ThreadId running() const override;
  Site call_stack() const override;
  void abandon_launch() override;
  bool is_by_a_library(const Access& access) const override {
    return library.sites.is_in_library(access.instruction);
  }
  KernelFacts facts_of(const void* kernel) override;
  Allocation* variable_named(const void* symbol) override;

  // Null if the address is not a kernel's.
  const LoadedKernel* find_kernel(const void* function);
  Allocation& memory_of(const Symbol& variable);
  cudaError_t launch(const LaunchRequest& request);

  Runtime& runtime;
  Library library;
  Limits limits;
  Graphs graphs;
  std::deque<Registration> files;
  std::map<const void*, Symbol> kernels;  // These two by their addresses on the host.
  std::map<const void*, Symbol> variables;
  std::map<cudaLimit, std::size_t> other_limits;
  std::map<cudaMemPoolAttr, std::uint64_t> pool_attributes;
  unsigned pool_reachable_from = 0;             // A bit for each device.
  std::map<cudaArray_const_t, Texture> arrays;  // Their rows lie in ordinary device memory.
  bool is_in_callback = false;
  Sampler* sampler = nullptr;            // With none, all blocks are treated alike.
  std::map<std::string, int> registers;  // Of each kernel by its symbol, where ptxas has said.

 private:
  const Module& module_of(Registration& file);
  [[noreturn]] void end_as_unsupported(const Unsupported& lacking);
  const LoadedKernel& load(const Image& image, const Code& code);
  // Returns what the kernel has queued.
  std::vector<Child> run(Image& image, const LoadedKernel& kernel, const Launch& launch,
                         const std::vector<std::uint8_t>& arguments, bool is_cooperative);
  void run_blocks(Grid& grid, std::uint64_t cores_wanted);
  void run_sampled(Grid& grid);
  void run_descendants(Image& image, const Work& ancestor, std::vector<Child> children);

  std::deque<Image> images_;  // By device.
  std::map<const Code*, LoadedKernel> loaded_;
  std::deque<Multiprocessor> multiprocessors_;
};

// Only for entry points, like current_runtime().
PtxExecutor& current_ptx_executor();

// The PTX in what nvcc hands to __cudaRegisterFatBinary.
std::string_view text_in_fat_binary(const void* wrapper);

}  // namespace cuda_emulator::ptx
