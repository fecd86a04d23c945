// Keeps the channels in an order while turns are added.
//
// Idea. A turn that leads forward in the order closes no cycle. For one that leads back, a search
// from its end looks for its start among the channels in between. If it does not get there, all
// that it has found move behind the start (Marchetti-Spaccamela, Nanni and Rohnert, 1996).
//
// Invariant. Every turn of the graph leads forward in the order.
//
// Cost. A look-up for most turns. All searches together take a fixed number of steps at most, after
// which only turns that lead forward are taken.

#include "update/channel_order.hpp"

#include <algorithm>

#include "support/sequences.hpp"

namespace ibweave {

namespace {

constexpr std::int64_t most_search_steps = 20'000'000;

}  // namespace

ChannelOrder::ChannelOrder(const Fabric& fabric, TurnSet turns)
    : fabric_(fabric),
      turns_(std::move(turns)),
      refused_(fabric, turns_.vls()),
      is_found_(std::size_t{fabric.link_count()} * turns_.vls()),
      steps_left_(most_search_steps) {
    sort_channels();
}

void ChannelOrder::sort_channels() {
    std::vector<std::uint32_t> predecessors(is_found_.size());
    for (ChannelIndex each = 0; each < predecessors.size(); ++each)
        for_each_successor(fabric_, turns_, each, [&](ChannelIndex next) { ++predecessors[next]; });
    for (ChannelIndex each = 0; each < predecessors.size(); ++each) {
        if (predecessors[each] == 0) order_.push_back(each);
    }
    for (std::size_t done = 0; done < order_.size(); ++done) {
        for_each_successor(fabric_, turns_, order_[done], [&](ChannelIndex next) {
            if (--predecessors[next] == 0) order_.push_back(next);
        });
    }
    if (order_.size() < predecessors.size())
        throw std::invalid_argument("channels with a credit loop have no order");
    place_ = inverse_permutation(order_);
}

bool ChannelOrder::try_turn(Turn turn) {
    if (turns_.contains(turn)) return true;
    const ChannelIndex from = channel_of(fabric_, turn.in, turn.in_vl);
    const ChannelIndex to = channel_after(fabric_, turn);
    if (to != no_index && place_[to] <= place_[from] &&
        (refused_.contains(turn) || steps_left_ < 0 || !put_behind(from, to))) {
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

bool ChannelOrder::put_behind(ChannelIndex from, ChannelIndex to) {
    const bool closes_a_cycle = search(to, from);
    if (!closes_a_cycle) {
        const std::uint32_t first = place_[to];
        const std::uint32_t end = place_[from] + 1;
        std::stable_partition(order_.begin() + first, order_.begin() + end,
                              [&](ChannelIndex each) { return !is_found_[each]; });
        for (std::uint32_t place = first; place < end; ++place) place_[order_[place]] = place;
        steps_left_ -= end - first;
    }
    for (const ChannelIndex each : found_) is_found_[each] = false;
    return !closes_a_cycle;
}

/// Whether turns lead from `start` to `target`. If not, all that they reach before it is found.
bool ChannelOrder::search(ChannelIndex start, ChannelIndex target) {
    found_.assign(1, start);
    is_found_[start] = true;
    for (std::size_t done = 0; done < found_.size() && !is_found_[target]; ++done) {
        for_each_successor(fabric_, turns_, found_[done], [&](ChannelIndex next) {
            --steps_left_;
            if (place_[next] > place_[target] || is_found_[next]) return;
            is_found_[next] = true;
            found_.push_back(next);
        });
    }
    return is_found_[target];
}

}  // namespace ibweave
