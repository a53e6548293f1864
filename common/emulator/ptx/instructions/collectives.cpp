// What the lanes of a warp, or the threads of a block, do together.
#include <algorithm>
#include <functional>

#include "emulator/ptx/instruction.hpp"

namespace cuda_emulator::ptx {
namespace {

struct Offer {
  Row mask;
  Row value = mask;
  Row first = mask;
  Row second = mask;
};

void add_meeting(Instruction& in, Exchange::Combine combine, Offer offer) {
  in.ignore({"sync"});
  in.emit([=](Warp& warp, Lanes lanes) {
    Exchange& exchange = warp.exchange;
    const U32 site = warp.site();
    for_each_lane(lanes, [&](unsigned lane) {
      exchange.combine[lane] = combine;
      exchange.site[lane] = site;
      exchange.mask[lane] = warp.row<U32>(offer.mask)[lane];
      exchange.value[lane] =
          offer.value.is_wide ? warp.row<U64>(offer.value)[lane] : warp.row<U32>(offer.value)[lane];
      exchange.first[lane] = warp.row<U32>(offer.first)[lane];
      exchange.second[lane] = warp.row<U32>(offer.second)[lane];
    });
    warp.meet(lanes);
  });
}

Row results(Instruction& in) {
  return in.produce<U32>([](const Warp& warp, U32* values) {
    std::copy_n(warp.exchange.result.data(), lane_count, values);
  });
}

Row flags(Instruction& in) {
  return in.produce<U32>([](const Warp& warp, U32* values) {
    std::copy_n(warp.exchange.flag.data(), lane_count, values);
  });
}

// To `d` or `d|p`.
void take_results(Instruction& in) {
  const auto to = in.parts(in.operand(0));
  in.assign(*to[0], results(in));
  if (to.size() > 1) in.assign(*to[1], flags(in));
}

enum Direction { up, down, butterfly, by_index };

template <Direction direction>
void shuffle(Warp& warp, Lanes group) {
  constexpr U32 undefined_value = 0xA5A5A5A5;
  Exchange& exchange = warp.exchange;
  const Grid& grid = *warp.block.grid;
  for_each_lane(group, [&](unsigned own) {
    const S32 lane = own, by = exchange.first[own] & 31;
    const S32 segment = exchange.second[own] >> 8 & 31;
    const S32 bound = (lane & segment) | (exchange.second[own] & 31 & ~segment);
    const std::array wanted{lane - by, lane + by, lane ^ by, (lane & segment) | (by & ~segment)};
    const bool is_in_range =
        direction == up ? wanted[direction] >= bound : wanted[direction] <= bound;
    const unsigned source = is_in_range ? wanted[direction] : lane;
    const bool takes_part = (group >> source & 1) != 0;
    exchange.result[own] = takes_part ? exchange.value[source] : undefined_value;
    exchange.flag[own] = truth(is_in_range);
    if (grid.is_checked &&
        (takes_part ? grid.runtime.options.count
                    : !grid.image.library.sites.is_in_library(exchange.site[own]))) {
      grid.runtime.observer().on_shuffle(
          {warp.thread(own), source, takes_part, exchange.site[own]});
    }
  });
}

void decode_shuffle(Instruction& in) {
  constexpr std::array<Exchange::Combine, 4> shuffles{shuffle<up>, shuffle<down>,
                                                      shuffle<butterfly>, shuffle<by_index>};
  const int direction = in.which({"up", "down", "bfly", "idx"});
  if (direction < 0) in.refuse();
  add_meeting(in, shuffles[direction], {in.source(4), in.source(1), in.source(2), in.source(3)});
  take_results(in);
}

Lanes lanes_that_offer(const Warp& warp, Lanes group, U64 value) {
  Lanes found = 0;
  for_each_lane(group,
                [&](unsigned lane) { found |= Lanes{warp.exchange.value[lane] == value} << lane; });
  return found;
}

void answer(Warp& warp, Lanes group, U32 result, bool flag) {
  for_each_lane(group, [&](unsigned lane) {
    warp.exchange.result[lane] = result;
    warp.exchange.flag[lane] = truth(flag);
  });
}

void decode_vote(Instruction& in) {
  const int question = in.which({"ballot", "any", "all", "uni"});
  add_meeting(in,
              [](Warp& warp, Lanes group) {
                const Lanes against = lanes_that_offer(warp, group, 0);
                answer(warp, group, group & ~against, against == 0);
              },
              {in.source(2, u32), in.source(1, pred)});
  if (question == 0) return in.result(results(in));
  in.result(in.map(
      [=](U32 agreeing, U32 all_agree) {
        return question == 1 ? truth(agreeing != 0)
                             : all_agree | truth(question == 3 && agreeing == 0);
      },
      results(in), flags(in)));
}

void match_any(Warp& warp, Lanes group) {
  for_each_lane(group, [&](unsigned lane) {
    warp.exchange.result[lane] = lanes_that_offer(warp, group, warp.exchange.value[lane]);
  });
}

void match_all(Warp& warp, Lanes group) {
  const bool are_alike =
      lanes_that_offer(warp, group, warp.exchange.value[first_of(group)]) == group;
  answer(warp, group, are_alike ? group : 0, are_alike);
}

void decode_match(Instruction& in) {
  add_meeting(in, in.which({"any", "all"}) == 0 ? match_any : match_all,
              {in.source(2, u32), in.source(1)});
  take_results(in);
}

// `first` is the operation, and `second` the sign bit if the values have one.
void reduce(Warp& warp, Lanes group) {
  const Exchange& exchange = warp.exchange;
  const unsigned leader = first_of(group);
  U32 total = exchange.value[leader];
  for_each_lane(group & (group - 1), [&](unsigned lane) {
    const U32 value = exchange.value[lane], sign = exchange.second[leader];
    const bool is_less = (value ^ sign) < (total ^ sign);
    const std::array outcomes{total + value, is_less ? value : total, is_less ? total : value,
                              total & value, total | value,           total ^ value};
    total = outcomes[exchange.first[leader]];
  });
  answer(warp, group, total, true);
}

void decode_reduce(Instruction& in) {
  const int operation = in.which({"add", "min", "max", "and", "or", "xor"});
  if (operation < 0 || !in.type().is_integer()) in.refuse();
  add_meeting(in, reduce,
              {in.source(2, u32), in.source(1), in.names.constant(operation, false),
               in.names.constant(in.type().is_signed() ? 1U << 31 : 0, false)});
  take_results(in);
}

// Only this orders memory. A shuffle or a vote does not.
void synchronise_warp(Warp& warp, Lanes group) {
  const Grid& grid = *warp.block.grid;
  if (grid.is_checked)
    grid.runtime.observer().on_warp_barrier(
        {warp.block.id, warp.index, warp.exchange.mask[first_of(group)], group});
}

void decode_barrier(Instruction& in) {
  if (in.has("warp")) return add_meeting(in, synchronise_warp, {in.source(0, u32)});
  in.ignore({"cta", "sync"});
  const bool reduces = in.has("red");
  const std::size_t first = reduces ? 1 : 0;
  const bool has_count = in.operands() == (reduces ? 4 : 2);
  const Row number = in.source(first, u32);
  const Row count = has_count ? in.source(first + 1, u32) : in.names.constant(0, false);
  const Row votes = reduces ? in.source(in.operands() - 1, pred) : in.names.constant(0, false);
  const bool is_uniform = (in.has("aligned") || in.name() == "bar") && !has_count;
  in.emit([=, waits = !in.has("arrive")](Warp& warp, Lanes lanes) {
    const unsigned lane = first_of(lanes);
    warp.block.arrive(warp, lanes,
                      {warp.row<U32>(number)[lane], warp.row<U32>(count)[lane], waits, is_uniform,
                       warp.lanes_where(votes)});
  });
  if (!reduces) return;
  if (in.has("and")) return in.result(flags(in));
  if (in.has("or"))
    return in.result(in.map([](U32 agreeing) { return truth(agreeing != 0); }, results(in)));
  if (in.has("popc")) in.result(results(in));
}

void decode_active_mask(Instruction& in) {
  in.emit([to = in.target(in.operand(0), u32)](Warp& warp, Lanes lanes) {
    for_each_lane(lanes, [&](unsigned lane) { warp.row<U32>(to)[lane] = lanes; });
  });
}

}  // namespace

void add_whole_warp_meeting(Instruction& in) {
  add_meeting(in, [](Warp&, Lanes) {}, {in.names.constant(all_lanes, false)});
}

void add_collectives(InstructionSet& set) {
  set["shfl"] = decode_shuffle;
  set["vote"] = decode_vote;
  set["match"] = decode_match;
  set["redux"] = decode_reduce;
  set["bar"] = set["barrier"] = decode_barrier;
  set["activemask"] = decode_active_mask;
}

}  // namespace cuda_emulator::ptx
