#pragma once

#include <array>
#include <functional>
#include <vector>

#include "update/delivery.hpp"

namespace ibweave {

/// The assignments of VLs that hosts and switches may be using. The two may be one.
using VlVersions = std::array<const VlAssignment*, 2>;

/// Follows the hosts' packets for one LID, and tells of the turns that each new entry adds.
class TurnTracer {
public:
    using Admit = std::function<bool(Turn)>;

    /// The arguments must outlive it.
    TurnTracer(const Fabric& fabric, const LidMap& lids, VlVersions vls);

    /// The two columns must still be equal. Calls `visit` for each turn, perhaps more than once.
    void start(const Columns& columns, const std::function<void(Turn)>& visit);

    /// The entry `after` of this switch has just changed. False as soon as `admit` refuses a turn.
    bool try_entry(SwitchIndex at, const Admit& admit);

    /// Each of these ends a trial.
    void keep() { on_trial_.clear(); }
    void take_back();

private:
    /// A bit for each pair of a path's SL and a VL.
    using Packets = std::uint64_t;

    struct Arrival {
        LinkIndex link;
        Packets packets;
    };

    void send_from_hosts(SwitchIndex at, Port port);
    bool forward(Arrival arrival, Port port, const Admit& admit);
    void arrive(LinkIndex link, Packets packets);
    bool spread(const Admit& admit);

    const Fabric& fabric_;
    const LidMap& lids_;
    std::vector<const VlAssignment*> vls_;
    Columns columns_;
    std::vector<Packets> on_link_;
    std::vector<LinkIndex> touched_;
    std::vector<Arrival> on_trial_;
};

}  // namespace ibweave
