// All searches together take a fixed number of steps at most, after which only turns that lead
// forward in the order are taken.

#include "update/channel_order.hpp"

namespace ibweave {

namespace {

constexpr std::uint64_t most_search_steps = 20'000'000;

std::vector<ChannelIndex> sort_channels(const Fabric& fabric, const TurnSet& turns) {
    std::vector<std::uint32_t> predecessors(std::size_t{fabric.link_count()} * turns.vls());
    for (ChannelIndex each = 0; each < predecessors.size(); ++each)
        for_each_successor(fabric, turns, each, [&](ChannelIndex next) { ++predecessors[next]; });
    std::vector<ChannelIndex> order;
    for (ChannelIndex each = 0; each < predecessors.size(); ++each) {
        if (predecessors[each] == 0) order.push_back(each);
    }
    for (std::size_t done = 0; done < order.size(); ++done) {
        for_each_successor(fabric, turns, order[done], [&](ChannelIndex next) {
            if (--predecessors[next] == 0) order.push_back(next);
        });
    }
    if (order.size() < predecessors.size())
        throw std::invalid_argument("channels with a credit loop have no order");
    return order;
}

}  // namespace

ChannelOrder::ChannelOrder(const Fabric& fabric, TurnSet turns)
    : fabric_(fabric),
      turns_(std::move(turns)),
      refused_(fabric, turns_.vls()),
      order_(sort_channels(fabric, turns_)) {}

bool ChannelOrder::try_turn(Turn turn) {
    if (turns_.contains(turn)) return true;
    const ChannelIndex from = channel_of(fabric_, turn.in, turn.in_vl);
    const ChannelIndex to = channel_after(fabric_, turn);
    const auto successors = [&](ChannelIndex each, auto visit) {
        for_each_successor(fabric_, turns_, each, visit);
    };
    if (to != no_index && !order_.leads_forward(from, to) &&
        (refused_.contains(turn) || order_.steps() > most_search_steps ||
         !order_.put_behind(from, to, successors))) {
        if (on_trial_.empty()) refused_.insert(turn);
        return false;
    }
    turns_.insert(turn);
    on_trial_.push_back(turn);
    return true;
}

void ChannelOrder::take_back() {
    for (const Turn turn : on_trial_) turns_.erase(turn);
    on_trial_.clear();
}

}  // namespace ibweave
