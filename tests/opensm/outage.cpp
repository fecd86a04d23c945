#include "opensm/outage.hpp"

#include "verify/trace.hpp"

namespace ibweave::testing {

namespace {

/// Keeps track of the leaves that do not reach each host.
class BrokenRoutes {
public:
    BrokenRoutes(const Fabric& fabric, const LidMap& lids, Lfts lfts)
        : fabric_(fabric), lids_(lids), lfts_(std::move(lfts)) {
        for (Lid lid{1}; lid <= lids.highest(); lid = lid + 1) check(lid);
    }

    std::size_t lid_count() const { return leaves_.size(); }

    /// Returns how many LIDs it has broken for some leaf.
    std::size_t write(const umad_smp& smp, SwitchIndex at) {
        std::size_t broken = 0;
        for (unsigned offset = 0; offset < lft_block_size; ++offset) {
            const auto lid = static_cast<Lid>(be32toh(smp.attr_mod) * lft_block_size + offset);
            if (lid == no_lid || lid > lfts_.highest_lid()) continue;
            const Port port{smp.data[offset]};
            if (std::exchange(lfts_.column(lid)[at], port) != port && !check(lid)) ++broken;
        }
        return broken;
    }

private:
    /// False if a leaf has lost its route since the last time.
    bool check(Lid lid) {
        const EndpointIndex owner = lids_.owner(lid);
        if (owner == no_index || !fabric_.endpoints()[owner].carries_traffic()) return true;
        std::vector<SwitchIndex> leaves;
        for (const SwitchIndex leaf : sources_) {
            if (trace_route(fabric_, lids_, lfts_, leaf, lid).ending != Route::Ending::Arrived)
                leaves.push_back(leaf);
        }
        const bool is_no_worse = std::ranges::includes(leaves_[lid], leaves);
        if ((leaves_[lid] = std::move(leaves)).empty()) leaves_.erase(lid);
        return is_no_worse;
    }

    const Fabric& fabric_;
    const LidMap& lids_;
    Lfts lfts_;
    std::vector<SwitchIndex> sources_ = switches_with_hosts(fabric_);
    std::map<Lid, std::vector<SwitchIndex>> leaves_;
};

bool explores(const WireRecord& packet) {
    return be16toh(packet.smp.attr_id) == UMAD_SM_ATTR_NODE_INFO && packet.smp.hop_cnt > 0;
}

}  // namespace

bool is_a_link_trap(const WireRecord& packet) {
    constexpr unsigned link_state_changed = 128;
    return !packet.is_sent && packet.smp.method == UMAD_METHOD_TRAP &&
           (packet.smp.data[4] << 8 | packet.smp.data[5]) == link_state_changed;
}

Outage outage_in(std::span<const WireRecord> packets, const Fabric& rest, const LidMap& lids,
                 Lfts start) {
    const auto trap = std::ranges::find_if(packets, is_a_link_trap);
    BrokenRoutes routes(rest, lids, std::move(start));
    Outage outage{.broken_lids = routes.lid_count(), .is_over = routes.lid_count() == 0};
    std::map<std::uint32_t, const WireRecord*> writes;
    for (const WireRecord& packet : std::span(trap, packets.end())) {
        if (packet.is_sent && !outage.is_over) {
            ++outage.mads;
            outage.has_seen_a_discovery |= explores(packet);
        }
        if (packet.is_a_table_write() && packet.is_about_an_lft())
            writes[id_of(packet.smp)] = &packet;
        if (!packet.is_an_answer()) continue;
        const auto write = writes.extract(id_of(packet.smp));
        if (!write || packet.is_void) continue;
        outage.relapses +=
            routes.write(write.mapped()->smp, rest.find_switch(Guid{packet.node_guid}).value());
        if (outage.is_over) continue;
        outage.seconds = std::chrono::duration<double>(packet.time - trap->time).count();
        outage.is_over = routes.lid_count() == 0;
    }
    return outage;
}

std::vector<LinkIndex> cables_of_switch(const Fabric& fabric, SwitchIndex at) {
    std::vector<LinkIndex> cables;
    for (const Link& link : fabric.links_of(at)) {
        if (link.leads_to_switch()) cables.push_back(fabric.link_index(at, link.port));
    }
    return cables;
}

}  // namespace ibweave::testing
