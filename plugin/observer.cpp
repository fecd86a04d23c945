#include "plugin/observer.hpp"

#include <fmt/ranges.h>

#include "fabric/link_slowness.hpp"
#include "plugin/lft_blocks.hpp"
#include "plugin/mft_blocks.hpp"

namespace ibweave {

namespace {

/// For want of its own word, a switch holds what the state says, and knows its own ports.
void guess_lft(const Fabric& fabric, const LidMap& lids, const Lfts* remembered, SwitchIndex at,
               Lfts& lfts) {
    for (Lid lid{1}; lid <= lfts.highest_lid(); lid = lid + 1) {
        Port& entry = lfts.column(lid)[at];
        if (entry == no_port && remembered != nullptr) entry = remembered->entry(at, lid);
        const EndpointIndex owner = lids.owner(lid);
        if (entry == no_port && owner != no_index &&
            fabric.endpoints()[owner].attached_switch == at)
            entry = fabric.endpoints()[owner].attached_port;
    }
}

/// By link: whether it leads to a switch and carries data, as a silent one is taken to.
std::vector<bool> active_links(const Fabric& fabric, std::span<const CableEnd> inactive) {
    std::vector<bool> active;
    for (const Link& link : fabric.links()) active.push_back(link.leads_to_switch());
    for (const CableEnd& end : inactive) {
        if (const LinkIndex link = find_cable_end(fabric, end); link != no_index)
            active[link] = false;
    }
    return active;
}

CableEnds ends_towards(const Fabric& fabric, SwitchIndex at) {
    CableEnds ends;
    for (const Link& link : fabric.links_of(at)) {
        if (link.leads_to_switch())
            ends.emplace(fabric.switches()[link.peer_switch].guid, link.peer_port);
    }
    return ends;
}

std::string describe_ailment(const SwitchRecord& record) {
    std::vector<std::string_view> tables;
    if (record.ignores(Attribute::Lft)) tables.emplace_back("LFT");
    if (record.ignores(Attribute::Mft)) tables.emplace_back("MFT");
    if (record.ignores(Attribute::Sl2Vl)) tables.emplace_back("SL-to-VL tables");
    return fmt::format("does not confirm its {}", fmt::join(tables, " or its "));
}

}  // namespace

void Observer::forget() {
    records_.clear();
    fabric_.reset();
    dead_.clear();
    is_epoch_confirmed = false;
}

bool Observer::note_stuck_links() {
    const CableEnds avoided = std::exchange(stuck_, read_inactive_ends(opensm_.subn));
    if (!stuck_.empty())
        log_(
            Notice::LinksStuck,
            fmt::format(
                "{} cables between switches did not become Active, and get no routes until they do",
                stuck_.size() / 2));
    return avoided == stuck_;
}

Observer::Seen Observer::observe(Controller& controller, const SiteLists& site,
                                 const Workers& workers) {
    osm_subn_t& subnet = opensm_.subn;
    std::optional<LiveFabric> live = read_live_fabric(subnet, site, workers, log_, fabric_.get());
    if (!live) throw RoutingError("no switch has answered");
    if (const auto warning = unknown_rates_warning(live->fabric))
        log_(Notice::UnknownRates, *warning);
    const Survey& survey = controller.survey(std::move(live->fabric), workers);
    fabric_ = survey.fabric;
    silent_ = std::move(live->silent);
    std::erase_if(records_, [&](const auto& known) {
        return !fabric_->find_switch(known.first) &&
               find_live_switch(subnet, known.first) == nullptr;
    });
    Seen seen{{survey, read_live_lids(subnet, *fabric_), {}, {std::move(live->unhealthy)}}};
    // The SA finds no path over a cable that OpenSM does not know.
    seen.observation.poor.unreliable.insert(silent_.cables.begin(), silent_.cables.end());
    seen.has_inactive_links = !live->inactive.empty();

    // Without tables, the cables that carry data are taken to be those that the epoch knows.
    const bool has_sick_switches = !find_sick_switches().empty();
    if (std::exchange(had_sick_switches_, has_sick_switches) || has_sick_switches ||
        !is_epoch_confirmed || seen.has_inactive_links)
        seen.observation.tables =
            read_records(seen.observation.lids, live->inactive, controller.epoch(), workers);
    if (!seen.has_inactive_links) stuck_.clear();
    for (const CableEnd& end : live->inactive) {
        seen.has_new_links |= !stuck_.contains(end);
        if (stuck_.contains(end))
            seen.observation.poor.stuck.insert(end);
        else if (is_epoch_confirmed)
            seen.bounced.insert(end);
    }
    poor_ = seen.observation.poor;
    return seen;
}

Observation Observer::observe_loss(Controller& controller, const Sweep& last,
                                   const std::set<LinkIndex>& dead) {
    const Workers& workers = last.scene().request.workers;
    const Fabric& before = last.fabric();
    const Guid sm_port{cl_ntoh64(opensm_.subn.sm_port_guid)};
    const Survey& survey = controller.survey(
        piece_around(before.without_cables(std::vector(dead.begin(), dead.end())), sm_port),
        workers);
    fabric_ = survey.fabric;
    const bool has_all_switches = fabric_->switch_count() == before.switch_count();
    Observation observation{
        survey,
        has_all_switches ? last.lids() : carry_over(last.lids(), before, *fabric_),
        {},
        poor_};
    if (!is_epoch_confirmed || !has_all_switches || last.scene().read)
        observation.tables =
            read_records(observation.lids, std::vector(stuck_.begin(), stuck_.end()),
                         controller.epoch(), workers);
    return observation;
}

Lfts Observer::installed_lfts(const Sweep& last, const Workers& workers) const {
    return std::ranges::equal(last.fabric().switches(), fabric_->switches(), {}, &Switch::guid,
                              &Switch::guid)
               ? last.unicast().lfts.overlay()
               : recorded_lfts(opensm_.subn, records_, *fabric_, workers);
}

void Observer::note_dead(const Fabric& fabric, const std::set<LinkIndex>& links) {
    for (const LinkIndex link : links) dead_.insert(end_at(fabric, link));
}

/// Only a sweep makes a port Active.
bool Observer::is_discovery_stale() const {
    return std::ranges::any_of(dead_,
                               [&](CableEnd end) { return is_taken_for_up(opensm_.subn, end); });
}

std::vector<SickSwitch> Observer::find_sick_switches() const {
    std::vector<SickSwitch> sick;
    for (SwitchIndex at = 0; at < fabric_->switch_count(); ++at) {
        const Switch& node = fabric_->switches()[at];
        const SwitchRecord& record = records_.at(node.guid);
        const bool answers = !silent_.switches.contains(node.guid);
        if (answers && record.ignored.empty()) continue;
        // With other SL-to-VL tables than ours, there is no telling where its packets wait.
        sick.push_back({.at = at,
                        .takes_lfts = answers && !record.ignores(Attribute::Lft),
                        .takes_mfts = answers && !record.ignores(Attribute::Mft),
                        .is_lft_known = !record.unread.contains(Attribute::Lft) &&
                                        !record.ignores(Attribute::Sl2Vl),
                        .is_mft_known = !record.unread.contains(Attribute::Mft),
                        .unconfirmed = unconfirmed_entries(record, node.port_count)});
    }
    return sick;
}

ReadTables Observer::read_records(const LidMap& lids, std::span<const CableEnd> inactive,
                                  const Epoch& epoch, const Workers& workers) const {
    const Fabric& fabric = *fabric_;
    ReadTables read{.lfts = recorded_lfts(opensm_.subn, records_, fabric, workers),
                    .active_links = active_links(fabric, inactive),
                    .mfts = recorded_mfts(records_, fabric),
                    .sick = find_sick_switches()};
    std::optional<Lfts> remembered;
    for (const SickSwitch& sick : read.sick) {
        if (!records_.at(fabric.switches()[sick.at].guid).unread.contains(Attribute::Lft)) continue;
        if (!remembered && epoch.state())
            remembered = SnapshotView(epoch.state()->in_switches(), fabric).lfts(workers);
        guess_lft(fabric, lids, remembered ? &*remembered : nullptr, sick.at, read.lfts);
    }
    for_each_in<osm_switch_t>(opensm_.subn.sw_guid_tbl, [&](osm_switch_t& live) {
        // A discovery that is under way may have found it.
        if (!records_.contains(guid_of(live))) return;
        const SwitchRecord& record = records_.at(guid_of(live));
        // OpenSM writes all of a new switch anyway, and any block whose copy is zero.
        if (!record.lft.empty() || live.need_update == 0)
            copy_recorded_lft(live, record, live.lft, 0);
        copy_recorded_mft(live, record);
    });
    return read;
}

void Observer::name_the_sick() {
    const Fabric& fabric = *fabric_;
    for (const SickSwitch& sick : find_sick_switches()) {
        const Guid guid = fabric.switches()[sick.at].guid;
        if (silent_.switches.contains(guid))
            unanswering_[guid] = {switch_name(fabric, sick.at), ends_towards(fabric, sick.at)};
        else
            log_(Notice::SwitchSick,
                 fmt::format("switch {} {}, so routes go round it{}", switch_name(fabric, sick.at),
                             describe_ailment(records_.at(guid)),
                             fabric.hosts_on(sick.at) > 0
                                 ? ", and its hosts depend on the tables that it holds"
                                 : ""));
    }
    std::erase_if(unanswering_, [&](const auto& known) {
        const auto is_up = [&](CableEnd end) { return is_up_without_peer(opensm_.subn, end); };
        return !silent_.switches.contains(known.first) &&
               (fabric.find_switch(known.first) || std::ranges::none_of(known.second.ends, is_up));
    });
    for (const auto& [guid, node] : unanswering_)
        log_(
            Notice::SwitchSick,
            fmt::format("switch {} does not answer, though its links are up, so routes go round it",
                        node.name));
    for (const CableEnd& end : silent_.cables) {
        const LinkIndex link = find_cable_end(fabric, end);
        if (link != no_index && link < fabric.reverse(link))
            log_(Notice::CableSilent,
                 fmt::format("cable {} was not discovered, though it may be Active, so routes go "
                             "round it",
                             cable_name(fabric, link)));
    }
}

}  // namespace ibweave
