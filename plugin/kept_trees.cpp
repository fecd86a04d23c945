#include "plugin/kept_trees.hpp"

#include <fmt/format.h>

#include "plugin/mft_blocks.hpp"

namespace ibweave {

namespace {

bool has_masks(const osm_subn_t& subnet, Lid lid) {
    bool found = false;
    for_each_in<osm_switch_t>(subnet.sw_guid_tbl, [&](const osm_switch_t& live) {
        found = found ||
                (mft_entry_of(lid) < live.mcast_tbl.mft_depth &&
                 osm_mcast_tbl_is_any_port(&live.mcast_tbl, static_cast<std::uint16_t>(lid)) != 0);
    });
    return found;
}

/// Has OpenSM route the MLID with the sweep's others, which clears it if no group owns it.
void release(osm_sm_t& sm, Lid lid) {
    if (number(lid) <= sm.p_subn->max_mcast_lid_ho) sm.mlids_req[mft_entry_of(lid)] = 1;
}

}  // namespace

/// When a group is deleted, OpenSM clears its MLID without calling the engine.
bool KeptTrees::calls_for_a_sweep() {
    if (!is_watched_) return false;
    const ExclusiveLock lock(opensm_);
    if (Clock::now() >= end_) return is_watched_.exchange(false);
    return std::erase_if(standing_, [&](Lid lid) { return !has_masks(opensm_.subn, lid); }) > 0;
}

void KeptTrees::begin_sweep(Rollout& rollout, const std::optional<ReadTables>& read,
                            std::chrono::seconds rejoin_time) {
    const Mfts none;
    const Mfts& found = read && read->mfts ? *read->mfts : none;
    const bool is_new_master = std::exchange(is_new_master_, false);
    // With no earlier tables to start from, there are no stages that could mend a tree.
    if (is_new_master || !rollout.update() || Clock::now() >= end_) let_go();
    if (is_new_master && rollout.update() && rejoin_time.count() > 0)
        keep(rollout, found, rejoin_time);
    for (const auto& [lid, tree] : found) {
        if (!members_.has(lid)) release(opensm_.sm, lid);
    }
}

void KeptTrees::keep(Rollout& rollout, const Mfts& read, std::chrono::seconds rejoin_time) {
    members_ = FormerMembers(rollout.sweep().scene().fabric, read, rollout.trees().stored());
    const std::size_t count = members_.mlids().size();
    if (count == 0) return;
    rollout.trees().start_from(read);
    end_ = Clock::now() + rejoin_time;
    is_watched_ = true;
    log_(Notice::Information,
         fmt::format("{} multicast trees are kept for {} s, while their members rejoin", count,
                     rejoin_time.count()));
}

void KeptTrees::let_go() {
    const std::vector<Lid> lids = std::exchange(members_, {}).mlids();
    if (lids.empty()) return;
    for (const Lid lid : lids) release(opensm_.sm, lid);
    standing_.clear();
    is_watched_ = false;
    log_(Notice::Information,
         "the time to rejoin is over, and the trees serve only the SA's members");
}

void KeptTrees::route(TreeTable& trees, const GroupTable& groups) {
    const std::vector<Lid> lids = members_.mlids();
    if (lids.empty()) return;
    make_room_for(opensm_.subn, lids.back());
    for (const Lid lid : lids) {
        if (!has_masks(opensm_.subn, lid)) trees.note_as_cleared(lid);
        trees.route_unasked(lid, groups);
    }
}

void KeptTrees::note_as_written() {
    standing_.clear();
    for (const Lid lid : members_.mlids()) {
        if (has_masks(opensm_.subn, lid)) standing_.insert(lid);
    }
}

}  // namespace ibweave
