#include "opensm/chaos/hardware.hpp"

#include "opensm/chaos/loop_witness.hpp"
#include "opensm/wire.hpp"

namespace ibweave::testing {

namespace {

Lid lid_at(const umad_smp& smp, std::size_t offset) {
    return static_cast<Lid>(smp.data[offset] << 8 | smp.data[offset + 1]);
}

Lid linear_fdb_top_in(const umad_smp& switch_info) {
    return lid_at(switch_info, 6);
}

Lid lid_in(const umad_smp& port_info) {
    return lid_at(port_info, 16);
}

enum class PortState : std::uint8_t { Unchanged, Down, Init, Armed, Active };

PortState state_set_by(const umad_smp& smp) {
    return be16toh(smp.attr_id) == UMAD_SM_ATTR_PORT_INFO
               ? static_cast<PortState>(smp.data[32] & 0xf)
               : PortState::Unchanged;
}

/// The Sets that took effect. Writes of tables belong to one stage until all are answered and the
/// wire has rested for the pause. Changes of the ports' states are stages of their own.
std::vector<std::vector<const WireRecord*>> stages_among(std::span<const WireRecord> packets) {
    std::vector<std::vector<const WireRecord*>> stages(1);
    std::map<std::uint32_t, const WireRecord*> unanswered;
    std::chrono::steady_clock::time_point last_write;
    bool sets_states = false;
    const auto is_about_a_table = [](const auto& open) { return open.second->is_about_a_table(); };
    const auto begins_a_stage = [&](const WireRecord& write) {
        if (!write.is_about_a_table())
            return state_set_by(write.smp) != PortState::Unchanged &&
                   !std::exchange(sets_states, true);
        return std::exchange(sets_states, false) ||
               (std::ranges::none_of(unanswered, is_about_a_table) &&
                write.time - last_write >= stage_pause);
    };
    for (const WireRecord& packet : packets) {
        if (packet.is_sent && packet.smp.method == UMAD_METHOD_SET && !packet.is_void) {
            if (begins_a_stage(packet)) stages.emplace_back();
            unanswered[id_of(packet.smp)] = &packet;
        }
        if (!packet.is_an_answer()) continue;
        const auto write = unanswered.extract(id_of(packet.smp));
        if (!write || packet.is_void) continue;
        stages.back().push_back(write.mapped());
        if (packet.is_about_a_table()) last_write = packet.time;
    }
    return stages;
}

}  // namespace

Hardware::Hardware(const Fabric& fabric)
    : fabric_(fabric),
      written_{Lfts(fabric.switch_count(), static_cast<Lid>(2 * fabric.endpoint_count()))},
      tops_(fabric.switch_count()),
      lids_(fabric.endpoint_count()),
      is_port_active_(fabric.link_count()),
      is_host_active_(fabric.endpoint_count()),
      before_stage_(written_),
      active_before_stage_(fabric.link_count()) {
    for (const Link& link : fabric.links())
        plugged_.push_back(link.leads_to_switch() || fabric.leads_to_host(link));
}

std::vector<bool> Hardware::active() const {
    std::vector<bool> active(fabric_.link_count());
    for (LinkIndex index = 0; index < fabric_.link_count(); ++index) {
        const Link& link = fabric_.links()[index];
        active[index] = plugged_[index] && is_port_active_[index] &&
                        (link.leads_to_switch() ? is_port_active_[fabric_.reverse(index)]
                                                : is_host_active_[link.peer_endpoint]);
    }
    return active;
}

std::size_t Hardware::count_active_ports(SwitchIndex at) const {
    return std::ranges::count_if(fabric_.links_of(at), [&](const Link& link) {
        return link.port != management_port && is_port_active_[fabric_.link_index(at, link.port)];
    });
}

Installed Hardware::tables() const {
    Installed tables = written_;
    for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) {
        for (Lid lid = tops_[at] + 1; lid <= tables.lfts.highest_lid(); lid = lid + 1)
            tables.lfts.column(lid)[at] = no_port;
    }
    return tables;
}

void Hardware::set_plugged(LinkIndex link, bool is_plugged) {
    plugged_[link] = is_plugged;
    if (fabric_.links()[link].leads_to_switch()) plugged_[fabric_.reverse(link)] = is_plugged;
    retrain(link);
}

void Hardware::retrain(LinkIndex link) {
    const Link& end = fabric_.links()[link];
    for (const LinkIndex port : {link, end.leads_to_switch() ? fabric_.reverse(link) : link})
        is_port_active_[port] = active_before_stage_[port] = false;
    if (end.leads_to_endpoint()) is_host_active_[end.peer_endpoint] = false;
}

void Hardware::reboot(SwitchIndex at) {
    tops_[at] = no_lid;
    for (Lid lid{1}; lid <= written_.lfts.highest_lid(); lid = lid + 1)
        written_.lfts.column(lid)[at] = no_port;
    for (auto& [lid, tree] : written_.mfts)
        std::erase_if(tree, [&](SwitchPort output) { return output.owner == at; });
    before_stage_ = tables();
}

std::optional<std::string> Hardware::play(std::span<const WireRecord> packets) {
    for (const std::vector<const WireRecord*>& stage : stages_among(packets)) {
        for (const WireRecord* write : stage) apply(*write);
        if (auto loop = end_stage()) return loop;
    }
    return std::nullopt;
}

void Hardware::apply(const WireRecord& write) {
    const unsigned attribute = be16toh(write.smp.attr_id);
    const std::optional<SwitchIndex> at = fabric_.find_switch(Guid{write.node_guid});
    if (attribute == UMAD_SM_ATTR_PORT_INFO && !at) set_host_port(Guid{write.node_guid}, write.smp);
    if (!at) return;
    if (attribute == UMAD_SM_ATTR_PORT_INFO) set_switch_port(*at, write.smp);
    if (attribute == UMAD_SM_ATTR_SWITCH_INFO) tops_[*at] = linear_fdb_top_in(write.smp);
    if (write.is_about_a_table()) write_block(write, *at, written_);
}

void Hardware::set_switch_port(SwitchIndex at, const umad_smp& smp) {
    const auto port = static_cast<Port>(be32toh(smp.attr_mod));
    const LinkIndex link = fabric_.link_index(at, port);
    if (state_set_by(smp) == PortState::Active) is_port_active_[link] = true;
    if (state_set_by(smp) == PortState::Down) retrain(link);
}

void Hardware::set_host_port(Guid node_guid, const umad_smp& smp) {
    for (const EndpointIndex host : hosts_of(fabric_)) {
        if (fabric_.endpoints()[host].node_guid != node_guid) continue;
        lids_[host] = lid_in(smp);
        if (state_set_by(smp) == PortState::Active) is_host_active_[host] = true;
        if (state_set_by(smp) == PortState::Down) retrain(fabric_.link_to(host));
    }
}

std::optional<std::string> Hardware::end_stage() {
    const Installed before = std::exchange(before_stage_, tables());
    const Installed& after = before_stage_;
    const std::vector<bool> were_active = std::exchange(active_before_stage_, active());
    if (before.lfts == after.lfts && before.mfts == after.mfts &&
        were_active == active_before_stage_)
        return std::nullopt;
    ++stages_judged_;
    const LidMap no_lids(std::vector<LidBlock>(fabric_.endpoint_count()), 0);
    StageJudge judge{.fabric = fabric_, .lids = no_lids, .active = active_before_stage_};
    std::erase_if(judge.sources, [&](SwitchIndex at) {
        return std::ranges::none_of(fabric_.links_of(at), [&](const Link& link) {
            return fabric_.leads_to_host(link) && judge.active[fabric_.link_index(at, link.port)];
        });
    });
    if (!judge.can_loop(before, after)) return std::nullopt;
    return describe_loop(judge, before, after);
}

}  // namespace ibweave::testing
