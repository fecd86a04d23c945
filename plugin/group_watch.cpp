#include "plugin/group_watch.hpp"

#include <bit>

#include "control/group_census.hpp"
#include "plan/groups/job_groups.hpp"
#include "plugin/live_groups.hpp"

namespace ibweave {

namespace {

/// IPoIB can have a group for each host, so only those that may be listed are visited.
SaHoldings read_holdings(osm_subn_t& subnet, std::span<const GroupRule> rules) {
    const auto boxes =
        std::span(subnet.mboxes).first(mft_entry_of(Lid{subnet.max_mcast_lid_ho}) + std::size_t{1});
    SaHoldings sa{boxes.size(), boxes.size() - std::ranges::count(boxes, nullptr)};
    const auto note = [&](const osm_mgrp_t& group) {
        sa.groups[std::bit_cast<Mgid>(group.mcmember_rec.mgid.raw)] =
            cl_qmap_count(&group.mcm_alias_port_tbl) > 0;
    };
    for (const GroupRule& rule : rules) {
        if (const auto* group =
                rule.is_for_one_group() ? find_live_group(subnet, rule.mgid) : nullptr)
            note(*group);
    }
    const cl_fmap_t* by_mgid = &subnet.mgrp_mgid_tbl;
    for (const cl_fmap_item_t* item = cl_fmap_get_next(by_mgid, before_job_groups.data());
         item != cl_fmap_end(by_mgid); item = cl_fmap_next(item)) {
        const auto& group = *reinterpret_cast<const osm_mgrp_t*>(item);
        if (!std::equal(before_job_groups.begin(), before_job_groups.begin() + 4,
                        group.mcmember_rec.mgid.raw))
            break;
        note(group);
    }
    return sa;
}

}  // namespace

void GroupWatch::show() {
    const std::vector<GroupRule>& rules = supervisor_.policy().rules;
    const Status::Multicast now = count_groups(rules, read_holdings(opensm_.subn, rules));
    bool has_changed = false;
    supervisor_.board().update(
        [&](Status& status) { has_changed = std::exchange(status.multicast, now) != now; });
    if (has_changed) supervisor_.cache().publish_now();
    has_shown_ = true;
}

void GroupWatch::poll() {
    if (!has_shown_ || pthread_rwlock_tryrdlock(&opensm_.lock.lock) != 0) return;
    const std::unique_ptr<cl_plock_t, void (*)(cl_plock_t*)> lock(&opensm_.lock, cl_plock_release);
    show();
}

}  // namespace ibweave
