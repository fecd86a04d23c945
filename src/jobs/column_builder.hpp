// Builds the routes to one LID, a source at a time.
//
// Idea. An LFT has one entry for a LID, so a route that meets one that is held has to follow it. Up
// to there it takes the cheapest legal steps, which a search with a memory finds. A search by
// samples tries every step only at the source, as that mostly decides the way down too. Further on
// it tries the present one and a few others, which differ from one search to the next.
//
// Invariant. Every entry is a legal step. Those that a held route passes do not change.
//
// Cost. For each source, one price for each legal step that it can reach.

#pragma once

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "jobs/legal_steps.hpp"

namespace ibweave {

inline constexpr float no_limit = std::numeric_limits<float>::infinity();

class ColumnBuilder {
public:
    /// The arguments must outlive it.
    ColumnBuilder(const Fabric& fabric, LegalSteps& steps)
        : fabric_(fabric), steps_(steps), ways_(fabric.switch_count()) {
        for (const Link& link : fabric.links()) peers_.push_back(link.peer_switch);
    }

    void sample_later_steps(unsigned count) { sample_ = count; }

    /// No route is held.
    void start(Lid lid, std::span<Port> column) {
        steps_.aim_at(lid);
        column_ = column;
        ++start_;
    }

    /// Calls `visit(link)` along the present route from `at`.
    template <typename Visit>
    void follow(SwitchIndex at, Visit visit) const {
        walk(at, [&](SwitchIndex, LinkIndex link) { visit(link); });
    }

    // These two do likewise.
    template <typename Visit = void (*)(LinkIndex)>
    void hold_route_from(
        SwitchIndex source, Visit visit = [](LinkIndex) {}) {
        walk(source, [&](SwitchIndex at, LinkIndex link) {
            ways_[at].holders = holders_of(at) + 1;
            ways_[at].held_in = start_;
            visit(link);
        });
    }
    template <typename Visit>
    void release_route_from(SwitchIndex source, Visit visit) {
        walk(source, [&](SwitchIndex at, LinkIndex link) {
            --ways_[at].holders;
            visit(link);
        });
    }

    /// The held routes that pass it.
    unsigned holders_of(SwitchIndex at) const {
        return ways_[at].held_in == start_ ? ways_[at].holders : 0;
    }

    /// Sets the entries of the cheapest route. `price(at, link, enough)` is never negative, and
    /// may stop counting once it has reached `enough`.
    template <typename Price>
    void choose_route_from(SwitchIndex source, const Price& price) {
        ++search_;
        source_ = source;
        cheapest(source, price);
        for (SwitchIndex at = source; at != steps_.target(); at = peers_[ways_[at].link])
            column_[at] = fabric_.links()[ways_[at].link].port;
    }

private:
    struct Way {
        std::uint32_t held_in = 0;
        std::uint32_t holders = 0;
        std::uint32_t found_in = 0;
        LinkIndex link = no_index;
        float price = 0;
    };

    LinkIndex link_from(SwitchIndex at) const { return fabric_.link_index(at, column_[at]); }

    template <typename Visit>
    void walk(SwitchIndex at, Visit visit) const {
        for (SwitchIndex hops = 0; at != steps_.target(); ++hops) {
            if (hops == ways_.size() || number(column_[at]) >= fabric_.links_of(at).size() ||
                peers_[link_from(at)] == no_index)
                throw std::logic_error("a route of the engine does not arrive");
            const LinkIndex link = link_from(at);
            visit(at, link);
            at = peers_[link];
        }
    }

    std::span<const LinkIndex> steps_to_try(SwitchIndex at) {
        if (holders_of(at) > 0) return {};
        const std::span<const LinkIndex> all = steps_.from(at);
        if (at == source_ || all.size() <= sample_) return all;
        const auto count = static_cast<std::uint32_t>(all.size());
        const std::uint32_t scattered = (search_ + at) * 0x9e37'79b9U;
        // Samples that would stick out are moved in, so that the first and last steps are not rare.
        const auto end =
            static_cast<std::uint32_t>(std::uint64_t{scattered} * (count + sample_ - 1) >> 32);
        return all.subspan(std::clamp(end + 1, sample_, count) - sample_, sample_);
    }

    template <typename Price>
    float cheapest(SwitchIndex at, const Price& price) {
        if (at == steps_.target()) return 0;
        Way& way = ways_[at];
        if (way.found_in == search_) return way.price;
        // The present entry goes first, as its price spares the search behind most other links.
        const LinkIndex present = link_from(at);
        way.link = present;
        way.price = price(at, present, no_limit) + cheapest(peers_[present], price);
        for (const LinkIndex link : steps_to_try(at)) {
            float offer = link == present ? way.price : price(at, link, way.price);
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
    std::uint32_t sample_ = no_index;
    SwitchIndex source_ = no_index;
    std::uint32_t start_ = 0;
    std::uint32_t search_ = 0;
};

}  // namespace ibweave
