#pragma once

#include <array>
#include <limits>

#include "unicast/balance/loads.hpp"

namespace ibweave {

/// Moves routes after a fault, each by a change of one entry, and keeps the loads in step. All
/// entries must be allowed steps.
class Relief {
public:
    /// Load above `ceiling` is dearer than any amount of sharing below it.
    Relief(const UpDownContext& updown, Lfts& lfts, Loads& loads, double ceiling);

    /// Lets the `loose` switches, which are sorted, choose their entries for one LID.
    void settle(const Target& target, Lid lid, std::span<const SwitchIndex> loose);

    /// Takes routes off the links that are above the ceiling.
    void unload_links();

private:
    struct Choice {
        LinkIndex link = no_index;
        double price = std::numeric_limits<double>::infinity();
    };

    LinkIndex link_from(SwitchIndex at) const { return updown_.fabric.link_index(at, column_[at]); }
    double excess(SwitchIndex from, LinkIndex link, std::int32_t more) const;
    bool is_overloaded(LinkIndex link) const;

    bool unload_once();
    bool unload(const Target& target, Lid lid);
    void open(const Target& target, Lid lid);
    void trace_all_routes();
    bool passes_an_overload(SwitchIndex from) const;

    bool reconsider(SwitchIndex at);
    void take(SwitchIndex at, LinkIndex link);
    void shift(SwitchIndex from, std::int32_t routes, bool with_loads);
    Choice cheapest_way(SwitchIndex from, std::int32_t routes, Choice best);
    double price_onward(SwitchIndex from, std::int32_t routes, double limit);
    double link_price(SwitchIndex from, LinkIndex link, std::int32_t routes) const;
    void count_neighbours(SwitchIndex at);
    double crowding(SwitchIndex from, LinkIndex link) const;

    const UpDownContext& updown_;
    Lfts& lfts_;
    Loads& loads_;
    std::vector<double> ceilings_;  ///< By switch. A link has the higher one of its ends.

    // For the open LID.
    const Target* target_ = nullptr;
    Lid lid_ = no_lid;
    std::span<const Port> column_;
    std::vector<std::int32_t> flow_;     ///< By switch: the routes that are known to leave it.
    std::vector<std::uint8_t> is_free_;  ///< By switch: it is loose, and has not chosen yet.
    std::vector<SwitchIndex> nearest_first_;

    // For the switch that is choosing: by port, the target's other hosts that leave by it.
    SwitchIndex chooser_ = no_index;
    std::array<std::uint8_t, 256> neighbours_{};
};

}  // namespace ibweave
