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

    /// Starts on one LID, whose routes must be counted in the loads.
    void open(const Target& target, Lid lid);

    /// To be called before the next `open` if another mover has changed the tables.
    void close() { target_ = nullptr; }

    /// Routes the hosts of each switch whose entry is still no_port. Each tries only a share of
    /// its steps, of at least `fewest_steps`.
    void route_open_entries(std::size_t fewest_steps);

    /// Lets each switch that has traffic choose its entry again. Returns the price saved.
    double reconsider_all();

    /// The same for the switches whose route passes a link above the ceiling.
    double reconsider_overloaded();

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

    struct Source {
        SwitchIndex at;
        LinkIndex first_link;
        std::int32_t hosts;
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
    void aim_at(const Target& target);
    void trace_from_sources();
    bool is_overloaded(SwitchIndex from) const;
    double reconsider(SwitchIndex at);
    void shift(SwitchIndex from, std::int32_t routes);
    std::span<const Hop> steps_from(SwitchIndex at);
    Choice cheapest_way(std::span<const Hop> steps, std::int32_t routes, Choice best);
    Choice cheapest_by_known_prices(std::span<const Hop> steps, std::int32_t routes);
    void count_neighbours(SwitchIndex at);
    void lift_entry(SwitchIndex at);
    void set_entry(SwitchIndex at, LinkIndex link);
    double crowding(const Step& step) const;
    void choose_if_idle(SwitchIndex at, std::int32_t routes);
    double price_onward(SwitchIndex from, std::int32_t routes, double limit);
    double price_from(SwitchIndex from, std::int32_t routes);
    void find_price_from(SwitchIndex from, std::int32_t routes);
    double link_price(const Step& step, std::int32_t own, std::int32_t routes) const;

    const UpDownContext& updown_;
    Lfts& lfts_;
    Loads& loads_;
    double price_of_a_neighbour_;
    bool has_ceiling_ = false;
    double sharing_added_ = 0;

    UpstreamOrder upstream_order_;
    const Target* target_ = nullptr;
    std::span<const SwitchIndex> upstream_;
    std::vector<Source> sources_;  ///< Those of them that have hosts.
    std::span<Port> column_;
    std::vector<std::int32_t> flow_;    ///< By switch.
    std::vector<std::uint8_t> chosen_;  ///< By switch: idle, but its entry is already the cheapest.
    std::vector<std::uint8_t> suspect_;     ///< By switch: its way passed a link above the ceiling.
    std::vector<KnownPrice> known_prices_;  ///< By switch.
    std::uint32_t openings_ = 0;

    // By link: the target's hosts that leave by it. They are counted when its switch first chooses.
    std::vector<std::uint8_t> neighbours_;
    std::vector<std::uint8_t> has_counted_;  ///< By switch.

    // By switch, from its first hop's index on. A count is 0 until they are listed for this
    // target.
    std::vector<Hop> steps_;
    std::vector<std::uint8_t> step_counts_;

    std::vector<float> ceilings_;  ///< By link.
};

}  // namespace ibweave
