#pragma once

#include <span>
#include <vector>

#include "topology/switch_graph.hpp"

namespace ibweave {

/// The cables from one switch to one neighbour, which take the same turns and share their load.
using Trunk = std::uint32_t;

/// Numbers the trunks of a graph, which must outlive it.
class Trunks {
public:
    explicit Trunks(const SwitchGraph& graph) : graph_(graph) {
        for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
            for (const Bundle& bundle : graph.neighbours(at)) trunks_.push_back({at, bundle});
            first_.push_back(count());
            while (all_.size() < count()) all_.push_back(static_cast<Trunk>(all_.size()));
        }
        for (Known& trunk : trunks_) trunk.reverse = between(trunk.bundle.peer, trunk.owner);
    }

    SwitchIndex switch_count() const { return graph_.switch_count(); }
    Trunk count() const { return static_cast<Trunk>(trunks_.size()); }

    Trunk first_from(SwitchIndex at) const { return first_[at]; }
    std::span<const Trunk> from(SwitchIndex at) const {
        return {all_.data() + first_[at], all_.data() + first_[at + 1]};
    }

    /// no_index unless they are neighbours.
    Trunk between(SwitchIndex one, SwitchIndex other) const {
        const auto bundles = graph_.neighbours(one);
        const auto found = std::ranges::lower_bound(bundles, other, {}, &Bundle::peer);
        if (found == bundles.end() || found->peer != other) return no_index;
        return first_[one] + static_cast<Trunk>(found - bundles.begin());
    }

    SwitchIndex owner(Trunk trunk) const { return trunks_[trunk].owner; }
    SwitchIndex peer(Trunk trunk) const { return trunks_[trunk].bundle.peer; }
    Trunk reverse(Trunk trunk) const { return trunks_[trunk].reverse; }
    std::span<const LinkIndex> links(Trunk trunk) const {
        return graph_.links(trunks_[trunk].bundle);
    }

private:
    struct Known {
        SwitchIndex owner = no_index;
        Bundle bundle;
        Trunk reverse = no_index;
    };

    const SwitchGraph& graph_;
    std::vector<Known> trunks_;
    std::vector<Trunk> first_{0};
    std::vector<Trunk> all_;  ///< Each at its own number.
};

/// For each target switch, each switch's trunk towards it, or no_index. All LIDs on a switch share
/// these routes. `trunks` must outlive them.
class TrunkRoutes {
public:
    explicit TrunkRoutes(const Trunks& trunks)
        : trunks_(&trunks),
          exits_(std::size_t{trunks.switch_count()} * trunks.switch_count(), none) {}

    const Trunks& trunks() const { return *trunks_; }

    Trunk next(SwitchIndex at, SwitchIndex target) const {
        const std::uint8_t exit = exits_[index_of(at, target)];
        return exit == none ? no_index : trunks_->first_from(at) + exit;
    }

    void set(SwitchIndex at, SwitchIndex target, Trunk trunk) {
        exits_[index_of(at, target)] =
            trunk == no_index ? none : static_cast<std::uint8_t>(trunk - trunks_->first_from(at));
    }

    /// Calls `visit(trunk)` for each trunk that leads to `at` on the way to `target`.
    template <typename Visit>
    void for_each_feeder(SwitchIndex at, SwitchIndex target, Visit visit) const {
        for (const Trunk out : trunks_->from(at)) {
            if (next(trunks_->peer(out), target) == trunks_->reverse(out))
                visit(trunks_->reverse(out));
        }
    }

    /// Without the steps over the trunks for which `is_shunned`, by trunk, is set.
    TrunkRoutes without(const std::vector<bool>& is_shunned) const {
        TrunkRoutes rest = *this;
        for (Trunk trunk = 0; trunk < trunks_->count(); ++trunk) {
            for (SwitchIndex to = 0; is_shunned[trunk] && to < trunks_->switch_count(); ++to) {
                if (next(trunks_->owner(trunk), to) == trunk)
                    rest.set(trunks_->owner(trunk), to, no_index);
            }
        }
        return rest;
    }

    bool has_all_steps() const {
        return std::ranges::count(exits_, none) == std::ptrdiff_t{trunks_->switch_count()};
    }

    /// The number of pairs of switches whose next trunk differs.
    std::size_t distance_to(const TrunkRoutes& other) const {
        std::size_t different = 0;
        for (std::size_t index = 0; index < exits_.size(); ++index)
            different += exits_[index] != other.exits_[index] ? 1 : 0;
        return different;
    }

private:
    /// A switch has at most 254 ports.
    static constexpr std::uint8_t none = 255;

    std::size_t index_of(SwitchIndex at, SwitchIndex target) const {
        return std::size_t{target} * trunks_->switch_count() + at;
    }

    const Trunks* trunks_;
    std::vector<std::uint8_t> exits_;
};

}  // namespace ibweave
