// Counts what each statement of PTX does, launch by launch.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "emulator/profile/counts.hpp"
#include "emulator/profile/sampling.hpp"
#include "emulator/profile/traffic.hpp"
#include "emulator/runtime/runtime.hpp"

namespace cuda_emulator::profile {

class Profiler final : public Observer, public Sampler {
 public:
  struct Settings {
    Budgets budgets;
    bool makes_portraits = false;
    std::optional<Extent> portrayed_block;  // By default the one in the middle.
  };

  explicit Profiler(const Settings& settings) : settings_(settings), sampling_(settings.budgets) {}
  void connect(Runtime& runtime) { runtime_ = &runtime; }

  void begin(const SampledLaunch& sampled) override;
  Stint next(std::uint64_t first_block) override;
  void end() override;

  void on_block_begin(const Block& block) override;
  void on_block_end(const Block& block) override;
  void on_block_barrier(const BlockBarrier& barrier) override;
  void on_stretch(const Stretch& stretch) override;
  void on_divergence(std::uint32_t statement) override;
  void on_warp_access(const WarpAccess& access) override;
  void on_local_access(const WarpAccess& access) override;

  const std::deque<LaunchCounts>& launches() const { return launches_; }

 private:
  // What makes two launches alike, as far as can be told before they run.
  using Likeness = std::tuple<std::string, Extent, Extent, std::size_t, std::string>;
  struct Precedent {
    std::size_t launch = 0;
    double instructions = 0;
  };

  // It saves looking up, and working out, what was the same the last time.
  struct Recent {
    std::size_t launch = ~std::size_t{0};
    StretchCounts* stretch = nullptr;
    RequestKey key;
    RequestCounts* requests = nullptr;
    Pattern pattern;
    Cost cost;
  };
  using RunsByWarp = std::array<std::uint32_t, device::max_block_threads / device::warp_size>;

  Recent& recent(std::uint32_t statement);
  Recent& count(const WarpAccess& access, Path path, const Pattern& pattern, double times);
  Portrait* portrait_of(const Block& block);

  const Settings settings_;
  Runtime* runtime_ = nullptr;
  Sampling sampling_;
  Traffic traffic_;
  std::deque<LaunchCounts> launches_;
  std::map<Likeness, Precedent> precedents_;
  // By kernel and shape of block.
  std::map<std::pair<std::string, Extent>, std::set<Extent>> portrayed_grids_;
  std::size_t portraits_ = 0;
  std::vector<Recent> recent_;  // By statement.

  // Of the running launch:
  Precedent* precedent_ = nullptr;
  std::optional<std::uint64_t> block_to_portray_;
  std::deque<std::unordered_map<std::uint32_t, RunsByWarp>> runs_;  // By slot and stretch.
  double instructions_ = 0;
};

}  // namespace cuda_emulator::profile
