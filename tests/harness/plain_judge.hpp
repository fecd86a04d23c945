#pragma once

#include <functional>
#include <map>
#include <set>

#include "fabric/fabric.hpp"
#include "tables/lfts.hpp"
#include "tables/lid_map.hpp"
#include "tables/mfts.hpp"
#include "tables/vl_assignment.hpp"

namespace ibweave::testing {

/// The verifier's slow and obvious twin: it sends every packet there is, one hop at a time.
class PlainJudge {
public:
    explicit PlainJudge(const Fabric& fabric, VlAssignment vls = {})
        : fabric_(fabric), vls_(std::move(vls)) {}

    void send_unicast(const LidMap& lids, const Lfts& tables);
    void send_multicast(const Group& group, const MulticastTree& tree);

    /// Sends packets from the switches in `sources` along every mix of the two tables. On several
    /// VLs it needs the `lids`.
    void send_during_transition(const Lfts& before, const Lfts& after,
                                std::span<const SwitchIndex> sources,
                                const std::vector<bool>& active, const LidMap* lids = nullptr);

    /// Sends packets on SL 0 from every switch, along every mix of the two trees.
    void flood_during_transition(const MulticastTree& before, const MulticastTree& after,
                                 const std::vector<bool>& active);

    bool has_credit_loop() const;
    bool finds_all_sound() const {
        return dropped + circling + lost + duplicated + stray == 0 && !has_credit_loop();
    }

    std::uint64_t dropped = 0;
    std::uint64_t circling = 0;
    std::uint64_t lost = 0;
    std::uint64_t duplicated = 0;
    std::uint64_t stray = 0;
    std::map<LinkIndex, std::uint64_t> host_routes;  ///< By base LID, on links between switches.

private:
    const Link* find_link(SwitchIndex at, Port port) const;
    std::vector<LinkIndex> send(const Lfts& tables, SwitchIndex at, Lid lid, EndpointIndex owner);
    void flood(const Group& group, const MulticastTree& tree, EndpointIndex sender);

    using Exits = std::function<std::set<Port>(SwitchIndex)>;
    void follow(SwitchIndex at, LinkIndex held, unsigned sl, const Exits& exits,
                const std::vector<bool>& active, std::set<std::pair<LinkIndex, unsigned>>& seen);

    /// Notes that a packet which holds `held` asks for `out`, and returns the channel that it gets.
    LinkIndex take(LinkIndex held, LinkIndex out, unsigned sl);

    const Fabric& fabric_;
    VlAssignment vls_;
    std::map<LinkIndex, std::set<LinkIndex>> waits_for_;
};

}  // namespace ibweave::testing
