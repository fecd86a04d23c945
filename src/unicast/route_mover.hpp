#pragma once

#include <limits>

#include "unicast/terrain.hpp"

namespace ibweave {

/// Moves the routes to one LID at a time onto cheaper paths, and keeps the loads in step.
class RouteMover {
public:
    RouteMover(const Terrain& terrain, Loads& loads);

    /// Strain above `ceiling` becomes dearer than any amount of sharing below it.
    void set_ceiling(double ceiling) { ceiling_ = ceiling; }

    /// From now on a move changes one entry, and switches without traffic keep theirs.
    void keep_idle_entries() { keeps_idle_entries_ = true; }

    /// Starts on one LID, whose routes must be counted in the loads.
    void open(const Target& target, std::span<Port> column);

    /// Routes the hosts of each switch whose entry is still no_port.
    void place_stragglers();

    /// Lets each switch that has traffic choose its entry again. Returns the price saved.
    double reconsider_all();

    /// The same for the switches whose route passes a link above the ceiling.
    double reconsider_strained();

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

    LinkIndex link_from(SwitchIndex at) const {
        return terrain_.fabric.link_index(at, column_[at]);
    }
    bool is_strained(SwitchIndex from) const;
    double reconsider(SwitchIndex at);
    void shift(SwitchIndex from, std::int32_t routes);
    Choice cheapest_way(SwitchIndex from, std::int32_t routes, Choice best);
    double price_onward(SwitchIndex from, std::int32_t routes, double limit);
    double link_price(LinkIndex link, std::int32_t own, std::int32_t routes) const;

    const Terrain& terrain_;
    Loads& loads_;
    double ceiling_ = std::numeric_limits<double>::infinity();
    double sharing_added_ = 0;
    bool keeps_idle_entries_ = false;

    const Target* target_ = nullptr;
    std::span<Port> column_;
    std::vector<std::int32_t> flow_;    ///< By switch.
    std::vector<std::uint8_t> chosen_;  ///< By switch: idle, but its entry is already the cheapest.
};

}  // namespace ibweave
