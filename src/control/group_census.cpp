#include "control/group_census.hpp"

#include <set>
#include <tuple>

namespace ibweave {

namespace {

/// A job's trees differ only in the last two bytes.
Mgid mgid_after(Mgid mgid) {
    if (++mgid[15] == 0) ++mgid[14];
    return mgid;
}

auto kind_of(const Status::GroupRun& run) {
    return std::tie(run.name, run.is_in_policy, run.has_mlid, run.has_members);
}

}  // namespace

Status::Multicast count_groups(std::span<const GroupRule> rules, SaHoldings sa) {
    Status::Multicast counted{sa.mlids, sa.mlids_used};
    Mgid next{};
    const auto add = [&](const Mgid& mgid, Status::GroupRun run) {
        if (std::exchange(next, mgid_after(mgid)) != mgid ||
            kind_of(counted.groups.back()) != kind_of(run)) {
            run.mgid = to_string(mgid);
            counted.groups.push_back(std::move(run));
        }
        ++counted.groups.back().count;
    };
    std::set<Mgid> named;
    for (const GroupRule& rule : rules) {
        if (!rule.is_for_one_group() || !named.insert(rule.mgid).second) continue;
        const auto held = sa.groups.extract(rule.mgid);
        add(rule.mgid, {.name = rule.name,
                        .is_in_policy = true,
                        .has_mlid = !held.empty(),
                        .has_members = !held.empty() && held.mapped()});
    }
    for (const auto& [mgid, has_members] : sa.groups)
        add(mgid, {.has_mlid = true, .has_members = has_members});
    return counted;
}

SaHoldings holdings_in(const Status::Multicast& multicast) {
    SaHoldings sa{multicast.mlids, multicast.mlids_used};
    for (const Status::GroupRun& run : multicast.groups) {
        std::optional<Mgid> mgid = run.has_mlid ? as_mgid(run.mgid) : std::nullopt;
        for (std::uint64_t left = run.count; mgid && left > 0; --left)
            sa.groups[*std::exchange(mgid, mgid_after(*mgid))] = run.has_members;
    }
    return sa;
}

}  // namespace ibweave
