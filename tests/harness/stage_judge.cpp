#include "harness/stage_judge.hpp"

#include <algorithm>

namespace ibweave::testing {

namespace {

/// Whether a packet that comes in by the port `in` always arrives.
bool always_arrives(const StageJudge& judge, std::span<const Lfts* const> versions, Lid lid,
                    SwitchPort in, std::size_t hops = 0) {
    return hops <= judge.fabric.link_count() &&
           std::ranges::all_of(versions, [&](const Lfts* lfts) {
               const Port port = lfts->entry(in.owner, lid);
               if (lfts != versions.front() && port == versions.front()->entry(in.owner, lid))
                   return true;
               const Link& link = judge.fabric.link_at(in.owner, port);
               if (!link.leads_to_switch()) return link.peer_endpoint == judge.lids.owner(lid);
               return port != in.port && judge.active[judge.fabric.link_index(in.owner, port)] &&
                      always_arrives(judge, versions, lid, {link.peer_switch, link.peer_port},
                                     hops + 1);
           });
}

}  // namespace

bool StageJudge::can_loop(const Installed& before, const Installed& after) const {
    PlainJudge judge(fabric, vls);
    judge.send_during_transition(before.lfts, after.lfts, sources, active, &lids);
    Mfts earlier = before.mfts;
    for (const auto& [lid, tree] : after.mfts)
        judge.flood_during_transition(earlier[lid], tree, active);
    for (const auto& [lid, tree] : before.mfts) judge.flood_during_transition(tree, {}, active);
    return judge.has_credit_loop();
}

bool StageJudge::can_drop(const Lfts& before, const Lfts& after) const {
    for (Lid lid{1}; lid <= lids.highest(); lid = lid + 1) {
        if (lids.owner(lid) == no_index) continue;
        for (const SwitchIndex source : sources) {
            if (always_arrives(*this, std::array{&before}, lid, {source}) &&
                !always_arrives(*this, std::array{&before, &after}, lid, {source}))
                return true;
        }
    }
    return false;
}

std::size_t count_blanked(const Lfts& before, const Lfts& after, const Lfts& last) {
    std::size_t count = 0;
    for (Lid lid{1}; lid <= last.highest_lid(); lid = lid + 1) {
        for (SwitchIndex at = 0; at < last.switch_count(); ++at) {
            if (before.entry(at, lid) != no_port && after.entry(at, lid) == no_port &&
                last.entry(at, lid) != no_port)
                ++count;
        }
    }
    return count;
}

}  // namespace ibweave::testing
