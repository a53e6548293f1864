// The processes that share one run, under mpirun or srun. MPI itself is in a module that is loaded
// only then, so that `life` starts on a machine that has none.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "life/board.hpp"

namespace life::app {

// As it stands, this is a process that runs alone.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  // Sends one board while it receives another. Either may be null.
  virtual void trade(const Board* /*sent*/, int /*to*/, Board* /*received*/, int /*from*/) {}
  // Every rank calls it, and gets the texts of all, in their order.
  virtual std::vector<std::string> pool(const std::string& text) { return {text}; }
  // Ends all ranks, since the others would wait for this one for ever.
  virtual void abort() {}

  int rank = 0;
  int count = 1;
  int rank_on_machine = 0;
  int count_on_machine = 1;
};

// Joins the other ranks, if a launcher has started several for this same command.
std::unique_ptr<Ranks> join_ranks();

}  // namespace life::app

// The module's one function. The caller owns the result.
extern "C" life::app::Ranks* life_join_mpi();
