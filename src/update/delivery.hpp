#pragma once

#include <span>
#include <vector>

#include "update/stage.hpp"

namespace ibweave {

/// The entries for one LID while a stage is written, by switch. Each switch may use either.
struct Columns {
    Lid lid = no_lid;
    std::span<const Port> before;
    std::span<const Port> after;
};

/// Watches that the hosts which reach a LID before a stage go on reaching it.
class Delivery {
public:
    /// The arguments must outlive it.
    Delivery(const Fabric& fabric, const LidMap& lids, const std::vector<bool>& active);

    /// False if a packet can be dropped even with the entries that differ already.
    bool start(const Columns& columns);

    /// Whether each switch has a route that arrives, before the stage.
    bool is_whole() const;

    /// Whether the packets of a host that reaches the LID can pass this switch.
    bool carries(SwitchIndex at) const { return carries_[at]; }

    /// The entry `after` of this switch has just changed. False if a packet can now be dropped.
    bool try_entry(SwitchIndex at);

    /// Each of these ends a trial.
    void keep() { on_trial_.clear(); }
    void take_back();

private:
    enum class Route : std::uint8_t { Unknown, Arrives, Ends };

    void find_routes();
    bool ends_at_owner(const Link& link) const;
    SwitchIndex next_switch(const Link& link) const;
    bool forward(SwitchIndex at, Port port);
    void carry(SwitchIndex at);
    bool spread();

    const Fabric& fabric_;
    const LidMap& lids_;
    const std::vector<bool>& active_;
    Columns columns_;
    std::vector<Route> route_;
    std::vector<bool> carries_;
    std::vector<SwitchIndex> on_trial_;
};

/// Whether a host that reaches a LID now could miss it, if all entries were written at once.
bool drops_packets(const TableChange& change);

}  // namespace ibweave
