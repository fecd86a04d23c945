// Builds the routes to one LID, a source at a time.
//
// Idea. An LFT has one entry for a LID, so a route that meets an earlier one has to follow it. Up
// to there it takes the cheapest legal steps, which a search with a memory finds. A quick search
// tries every step only at the source, as that decides the way down too. Further on it tries the
// present one and a few others, which differ from one start to the next.
//
// Invariant. Every entry is a legal step. Those that a route passes are fixed until the next start.
//
// Cost. For each source, one price for each legal step that it can reach.

#pragma once

#include <stdexcept>

#include "jobs/legal_steps.hpp"

namespace ibweave {

class ColumnBuilder {
public:
    /// The arguments must outlive it.
    ColumnBuilder(const Fabric& fabric, LegalSteps& steps)
        : fabric_(fabric), steps_(steps), ways_(fabric.switch_count()) {
        for (const Link& link : fabric.links()) peers_.push_back(link.peer_switch);
    }

    void search_quickly(bool is_quick) { is_quick_ = is_quick; }

    void start(Lid lid, std::span<Port> column) {
        steps_.aim_at(lid);
        column_ = column;
        ++start_;
    }

    /// Calls `visit(link)` along the present route from `at`.
    template <typename Visit>
    void follow(SwitchIndex at, Visit visit) const {
        for (SwitchIndex hops = 0; at != steps_.target(); ++hops) {
            if (hops == ways_.size() || number(column_[at]) >= fabric_.links_of(at).size() ||
                peers_[link_from(at)] == no_index)
                throw std::logic_error("a route of the engine does not arrive");
            const LinkIndex link = link_from(at);
            visit(link);
            at = peers_[link];
        }
    }

    void fix_route_from(SwitchIndex at) {
        follow(at, [&](LinkIndex link) { ways_[fabric_.links()[link].owner].fixed_in = start_; });
    }

    bool is_fixed(SwitchIndex at) const { return ways_[at].fixed_in == start_; }

    /// Sets and fixes the entries of the cheapest route. `price(at, link)` is never negative.
    template <typename Price>
    void route_from(SwitchIndex source, const Price& price) {
        ++search_;
        source_ = source;
        cheapest(source, price);
        for (SwitchIndex at = source; at != steps_.target(); at = peers_[ways_[at].link]) {
            column_[at] = fabric_.links()[ways_[at].link].port;
            ways_[at].fixed_in = start_;
        }
    }

private:
    static constexpr std::size_t steps_in_a_sample = 2;

    struct Way {
        std::uint32_t fixed_in = 0;
        std::uint32_t found_in = 0;
        LinkIndex link = no_index;
        float price = 0;
    };

    LinkIndex link_from(SwitchIndex at) const { return fabric_.link_index(at, column_[at]); }

    std::span<const LinkIndex> steps_to_try(SwitchIndex at) {
        if (is_fixed(at)) return {};
        const std::span<const LinkIndex> all = steps_.from(at);
        if (!is_quick_ || at == source_ || all.size() <= steps_in_a_sample) return all;
        const std::size_t samples = (all.size() + steps_in_a_sample - 1) / steps_in_a_sample;
        return all.subspan(
            std::min((start_ + at) % samples * steps_in_a_sample, all.size() - steps_in_a_sample),
            steps_in_a_sample);
    }

    template <typename Price>
    float cheapest(SwitchIndex at, const Price& price) {
        if (at == steps_.target()) return 0;
        Way& way = ways_[at];
        if (way.found_in == search_) return way.price;
        // The present entry goes first, as its price spares the search behind most other links.
        const LinkIndex present = link_from(at);
        way.link = present;
        way.price = price(at, present) + cheapest(peers_[present], price);
        for (const LinkIndex link : steps_to_try(at)) {
            float offer = link == present ? way.price : price(at, link);
            if (offer >= way.price || (offer += cheapest(peers_[link], price)) >= way.price)
                continue;
            way.link = link;
            way.price = offer;
        }
        way.found_in = search_;
        return way.price;
    }

    const Fabric& fabric_;
    LegalSteps& steps_;
    std::vector<SwitchIndex> peers_;  ///< By link; a compact copy.
    std::vector<Way> ways_;           ///< By switch.
    std::span<Port> column_;
    bool is_quick_ = false;
    SwitchIndex source_ = no_index;
    std::uint32_t start_ = 0;
    std::uint32_t search_ = 0;
};

}  // namespace ibweave
