#include "app/run/strip.hpp"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "life/row_access.hpp"

namespace life::app {
namespace {

int rows_in_a_message(int width) {
  constexpr std::uint64_t most_bytes = 16 << 20;
  return static_cast<int>(std::max<std::uint64_t>(most_bytes / Board::bytes_for(width, 1), 1));
}

}  // namespace

Rows Division::own_rows(int rank) const {
  const auto start_of = [&](std::int64_t one) {
    return static_cast<int>(one * board.height / ranks);
  };
  return {start_of(rank), start_of(rank + 1) - start_of(rank)};
}

// A deep halo is traded less often, but is more to compute. Engines like a power of two.
int Division::halo() const {
  const int fewest_rows = board.height / ranks;
  const int wanted = std::clamp(fewest_rows / 32, 16, 256);
  const unsigned possible = std::min({wanted, fewest_rows, rows_in_a_message(board.width)});
  return static_cast<int>(std::bit_floor(possible));
}

Rows Division::held_rows(int rank) const {
  const Rows own = own_rows(rank);
  const int above = has_rank_above(rank) ? halo() : 0;
  const int below = has_rank_below(rank) ? halo() : 0;
  return {own.first - above, above + own.count + below};
}

Strip::Strip(Ranks& ranks, Division division, Board held, Simulation& engine)
    : ranks_(ranks),
      division_(division),
      held_(std::move(held)),
      engine_(engine),
      top_halo_(division.has_rank_above(ranks.rank) ? division.halo() : 0) {
  engine_.load(held_);
  if (ranks.count > 1) sent_ = received_ = Board(held_.width(), division.halo());
}

void Strip::advance(int generations) {
  if (ranks_.count == 1) return engine_.advance(generations);
  while (generations > 0) {
    if (halos_last_for_ == 0) trade_halos();
    const int stride = std::min(generations, halos_last_for_);
    engine_.advance(stride);
    generations -= stride;
    halos_last_for_ -= stride;
  }
}

// All ranks pass rows upwards at once, and then downwards, so none waits for a chain of others.
void Strip::trade_halos() {
  auto& access = dynamic_cast<RowAccess&>(engine_);
  const int halo = division_.halo();
  const int bottom_halo = top_halo_ + division_.own_rows(ranks_.rank).count;
  const bool has_above = division_.has_rank_above(ranks_.rank);
  const bool has_below = division_.has_rank_below(ranks_.rank);
  const int above = (ranks_.rank + ranks_.count - 1) % ranks_.count;
  const int below = (ranks_.rank + 1) % ranks_.count;

  if (has_above) access.store_rows(top_halo_, sent_);
  ranks_.trade(has_above ? &sent_ : nullptr, above, has_below ? &received_ : nullptr, below);
  if (has_below) access.load_rows(bottom_halo, received_);

  if (has_below) access.store_rows(bottom_halo - halo, sent_);
  ranks_.trade(has_below ? &sent_ : nullptr, below, has_above ? &received_ : nullptr, above);
  if (has_above) access.load_rows(0, received_);
  halos_last_for_ = halo;
}

void Strip::fetch() {
  engine_.store(held_);
  // The halos are other ranks' to count.
  const int bottom_halo = top_halo_ + division_.own_rows(ranks_.rank).count;
  std::fill(held_.row(0), held_.row(top_halo_), 0);
  std::fill(held_.row(bottom_halo), held_.row(held_.height()), 0);
}

std::int64_t Strip::population() {
  std::int64_t total = 0;
  for (const std::string& part : ranks_.pool(std::to_string(held_.population()))) {
    total += std::stoll(part);
  }
  return total;
}

void Strip::send_to_first_rank(Rows rows, const patterns::RowSink& sink) {
  const int most_rows = rows_in_a_message(held_.width());
  for (int owner = 0; owner < ranks_.count; ++owner) {
    if (ranks_.rank != 0 && ranks_.rank != owner) continue;
    const Rows own = division_.own_rows(owner);
    const int end = std::min(rows.end(), own.end());
    for (int y = std::max(rows.first, own.first); y < end; y += most_rows) {
      Board piece(held_.width(), std::min(most_rows, end - y));
      if (ranks_.rank == owner)
        piece.copy_rows(0, held_, y - own.first + top_halo_, piece.height());
      if (ranks_.rank != 0) ranks_.trade(&piece, 0, nullptr, 0);
      if (ranks_.rank != owner) ranks_.trade(nullptr, 0, &piece, owner);
      if (ranks_.rank == 0) sink(piece);
    }
  }
}

Board Strip::gather_with_border(Rows rows) {
  Board gathered = ranks_.rank == 0 ? Board(held_.width(), rows.count + 2) : Board();
  const auto gather = [&](Rows wanted, int y) {
    const int height = division_.board.height;
    if (division_.wraps()) wanted.first = (wanted.first + height) % height;
    send_to_first_rank(wanted, [&](const Board& piece) {
      gathered.copy_rows(y, piece, 0, piece.height());
      y += piece.height();
    });
  };
  gather({rows.first - 1, 1}, 0);
  gather(rows, 1);
  gather({rows.end(), 1}, rows.count + 1);
  return gathered;
}

}  // namespace life::app
