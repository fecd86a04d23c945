#pragma once

#include <array>
#include <limits>

#include "unicast/balance/lid_offset.hpp"
#include "unicast/balance/loads.hpp"

namespace ibweave {

/// Which gives way, if a further LID can keep off its siblings' ports only by overloading a link.
enum class Diversity : std::uint8_t { BeforeBalance, AfterBalance };

/// Moves routes, each by a change of one entry, and keeps the loads in step. All
/// entries must be allowed steps.
class Relief {
public:
    /// Load above `ceiling` is dearer than any amount of sharing below it.
    Relief(const UpDownContext& updown, Lfts& lfts, Loads& loads, double ceiling);

    /// For the LIDs of a `further` offset, whose `loads` these are.
    Relief(const UpDownContext& updown, Lfts& lfts, Loads& loads, double ceiling,
           const LidOffset& further, Diversity diversity);

    /// Lets the `loose` switches, which are sorted, choose their entries for one LID.
    void settle(const Target& target, Lid lid, std::span<const SwitchIndex> loose);

    /// Takes routes off the links that are above the ceiling.
    void unload_links();

    /// The same for a further offset, for as long as its busiest link is above `limit`. After
    /// `rounds` of that, diversity gives way.
    void unload_down_to(double limit, int rounds);

    /// From now on, only the LIDs that these list are unloaded. They must outlive that.
    void confine_to(std::span<const Target> movable) { targets_ = movable; }

    /// From now on, balance comes before diversity.
    void let_siblings_share_ports();

    using Entry = std::pair<Lid, SwitchIndex>;

    /// What unload_links has changed.
    std::span<const Entry> moved() const { return moved_; }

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
    bool passes_an_overload(SwitchIndex from);
    bool unload_upstream(const Target& target, Lid lid, std::span<const LinkIndex> overloaded);
    bool shed_from(SwitchIndex at, LinkIndex overloaded);
    bool has_a_choice(SwitchIndex at) const;

    bool reconsider(SwitchIndex at);
    void take(SwitchIndex at, LinkIndex link);
    void shift(SwitchIndex from, std::int32_t routes, bool with_loads);
    Choice cheapest_way(SwitchIndex from, std::int32_t routes, Choice best);
    double price_onward(SwitchIndex from, std::int32_t routes, double limit);
    double link_price(SwitchIndex from, LinkIndex link, std::int32_t routes) const;
    void count_neighbours(SwitchIndex at);
    void mark_siblings(SwitchIndex at);
    double crowding(SwitchIndex from, LinkIndex link) const;

    const UpDownContext& updown_;
    Lfts& lfts_;
    Loads& loads_;
    std::vector<double> ceilings_;  ///< By switch. A link has the higher one of its ends.
    std::span<const Target> targets_;
    const LidOffset* further_ = nullptr;
    std::vector<Entry> moved_;

    // What a link costs for each sibling on it, and a port that has its share of them.
    double price_of_a_sibling_ = 0;
    double price_of_a_full_port_ = 0;

    // For the open LID.
    const Target* target_ = nullptr;
    Lid lid_ = no_lid;
    std::span<const Port> column_;
    std::vector<std::int32_t> flow_;     ///< By switch: the routes that are known to leave it.
    std::vector<std::uint8_t> is_free_;  ///< By switch: it is loose, and has not chosen yet.
    std::vector<SwitchIndex> nearest_first_;

    // By switch: equals `version_` if its way is known to pass no overload.
    std::vector<std::uint32_t> clear_in_;
    std::uint32_t version_ = 0;  ///< Of the open LID and the loads.

    // For the switch that is choosing: by port, the target's other hosts that leave by it.
    SwitchIndex chooser_ = no_index;
    std::array<std::uint8_t, 256> neighbours_{};

    // By link: the siblings whose routes from that switch take it.
    std::vector<std::uint8_t> siblings_;
    std::vector<LinkIndex> marked_;
    unsigned share_of_a_port_ = 1;
};

}  // namespace ibweave
