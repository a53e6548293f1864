// One rank's part of a board: some whole rows, and a halo of its neighbours' rows at each side.
// A process that runs alone has one strip with no halo, which is the board.
#pragma once

#include <cstdint>
#include <memory>

#include "app/run/ranks.hpp"
#include "life/geometry.hpp"
#include "life/lesson.hpp"
#include "patterns/write.hpp"

namespace life::app {

// How a board is cut up. It has at least as many rows as there are ranks.
struct Division {
  Config board;
  int ranks = 1;

  Rows own_rows(int rank) const;
  // A halo of n rows lasts for n generations.
  int halo() const;
  bool has_rank_above(int rank) const { return ranks > 1 && (rank > 0 || wraps()); }
  bool has_rank_below(int rank) const { return ranks > 1 && (rank + 1 < ranks || wraps()); }
  // With the halos, which on a torus reach beyond the board.
  Rows held_rows(int rank) const;
  bool wraps() const { return board.edges == Edges::wrap; }
};

// All ranks make the same calls in the same order, though each may advance in strides of its own.
class Strip {
 public:
  // `held` has the rank's held rows, and `engine` is of that size. With several ranks it must also
  // be a RowAccess.
  Strip(Ranks& ranks, Division division, Board held, Simulation& engine);

  void advance(int generations);
  // Fetches the engine's cells, for the functions below.
  void fetch();

  const Board& held() const { return held_; }
  std::int64_t population();
  // Rank 0's sink is given these rows of the board, a few at a time.
  void send_to_first_rank(Rows rows, const patterns::RowSink& sink);
  // For rank 0: these rows, and one more at each side for their neighbours. Empty for the others.
  Board gather_with_border(Rows rows);

 private:
  void trade_halos();

  Ranks& ranks_;
  Division division_;
  Board held_;
  Simulation& engine_;
  Board sent_;  // Kept, since new memory costs more than the message.
  Board received_;
  int top_halo_;
  int halos_last_for_ = 0;  // In generations.
};

}  // namespace life::app
