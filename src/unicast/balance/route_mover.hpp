#pragma once

#include <array>
#include <limits>

#include "unicast/balance/loads.hpp"

namespace ibweave {

/// Moves the routes to one LID at a time onto cheaper paths, and keeps the loads in step.
class RouteMover {
public:
    RouteMover(const UpDownContext& updown, Lfts& lfts, Loads& loads);

    /// Load above `ceiling` becomes dearer than any amount of sharing below it.
    void set_ceiling(double ceiling);

    bool is_above_ceiling(LinkIndex link) const {
        return loads_[link] * double{updown_.slowness[link]} > ceilings_[link];
    }

    /// From now on a move changes one entry, and switches without traffic keep theirs.
    void keep_idle_entries() { keeps_idle_entries_ = true; }

    /// Starts on one LID, whose routes must be counted in the loads.
    void open(const Target& target, Lid lid);

    /// Routes the hosts of each switch whose entry is still no_port.
    void route_open_entries();

    /// Lets each switch that has traffic choose its entry again. Returns the price saved.
    double reconsider_all();

    /// The same for the switches whose route passes a link above the ceiling.
    double reconsider_overloaded();

    /// The same for those among `switches`, which are sorted. Idle ones may choose too.
    void reconsider_only(std::span<const SwitchIndex> switches);

    /// By how many the moves so far have raised the pairs of routes to different destinations that
    /// share a link, each weighted by the link's slowness.
    double sharing_added() const { return sharing_added_; }

private:
    struct Choice {
        LinkIndex link = no_index;
        double price = std::numeric_limits<double>::infinity();
    };

    struct Step {
        LinkIndex link;
        SwitchIndex peer;
        double slowness;

        Step(LinkIndex by, SwitchIndex to, float how_slow)
            : link(by), peer(to), slowness(how_slow) {}
        Step(const Hop& hop) : Step(hop.link, hop.to, hop.slowness) {}
    };

    /// What the way from a switch to the target cost when it was first asked for.
    struct KnownPrice {
        double price = 0;
        double slowness = 0;  ///< Of all its links.
        std::int32_t routes = 0;
        std::uint32_t opening = 0;  ///< It holds while this equals `openings_`.
    };

    LinkIndex link_from(SwitchIndex at) const { return updown_.fabric.link_index(at, column_[at]); }
    Step step_by(LinkIndex link) const {
        return {link, updown_.peer[link], updown_.slowness[link]};
    }
    bool is_overloaded(SwitchIndex from) const;
    double reconsider(SwitchIndex at);
    void shift(SwitchIndex from, std::int32_t routes);
    std::span<const Hop> steps_from(SwitchIndex at);
    Choice cheapest_way(SwitchIndex from, std::int32_t routes, Choice best);
    Choice cheapest_by_known_prices(std::span<const Hop> steps, std::int32_t routes);
    void count_neighbours(SwitchIndex at);
    double crowding(const Step& step) const;
    void choose_if_idle(SwitchIndex at, std::int32_t routes);
    double price_onward(SwitchIndex from, std::int32_t routes, double limit);
    double price_from(SwitchIndex from, std::int32_t routes);
    void find_price_from(SwitchIndex from, std::int32_t routes);
    double link_price(const Step& step, std::int32_t own, std::int32_t routes) const;

    const UpDownContext& updown_;
    Lfts& lfts_;
    Loads& loads_;
    bool has_ceiling_ = false;
    double sharing_added_ = 0;
    bool keeps_idle_entries_ = false;

    UpstreamOrder upstream_order_;
    const Target* target_ = nullptr;
    std::span<const SwitchIndex> upstream_;
    Lid lid_ = no_lid;
    std::span<Port> column_;
    std::vector<std::int32_t> flow_;    ///< By switch.
    std::vector<std::uint8_t> chosen_;  ///< By switch: idle, but its entry is already the cheapest.
    std::vector<std::uint8_t> suspect_;     ///< By switch: its way passed a link above the ceiling.
    std::vector<KnownPrice> known_prices_;  ///< By switch.
    std::uint32_t openings_ = 0;

    // For the switch that is choosing: its first link, and by port the target's other hosts that
    // leave by it.
    LinkIndex first_link_ = 0;
    std::array<std::uint8_t, 256> neighbours_{};

    // By switch, from its first hop's index on. A count is 0 until they are listed for this
    // target.
    std::vector<Hop> steps_;
    std::vector<std::uint8_t> step_counts_;

    std::vector<float> ceilings_;  ///< By link.
};

}  // namespace ibweave
