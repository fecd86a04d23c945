// Idea: take away each tree, LID, cable and entry in turn, and put it back if the loop goes with
// it.

#include "opensm/chaos/loop_witness.hpp"

namespace ibweave::testing {

namespace {

struct Witness {
    StageJudge judge;
    Installed before;
    Installed after;

    bool can_loop() const { return judge.can_loop(before, after); }

    /// These three return whether the loop needs the part.
    bool needs_tree(Lid lid) {
        const MulticastTree was = std::exchange(before.mfts[lid], {});
        const MulticastTree is = std::exchange(after.mfts[lid], {});
        if (can_loop()) return false;
        before.mfts[lid] = was;
        after.mfts[lid] = is;
        return true;
    }

    bool needs_entries(Lid lid, SwitchIndex first, SwitchIndex count) {
        const std::pair kept{before.lfts, after.lfts};
        for (Installed* tables : {&before, &after})
            std::ranges::fill(tables->lfts.column(lid).subspan(first, count), no_port);
        if (can_loop()) return false;
        std::tie(before.lfts, after.lfts) = kept;
        return true;
    }

    bool needs_cable(LinkIndex cable) {
        const LinkIndex reverse = judge.fabric.reverse(cable);
        if (!judge.active[cable]) return false;
        judge.active[cable] = judge.active[reverse] = false;
        if (can_loop()) return false;
        judge.active[cable] = judge.active[reverse] = true;
        return true;
    }

    std::string port_name(SwitchIndex at, Port port) const {
        return fmt::format("{}:{}", judge.fabric.switches()[at].description, number(port));
    }

    std::string describe_entries(Lid lid) {
        std::string text = fmt::format("\n  LID {}:", number(lid));
        for (SwitchIndex at = 0; at < judge.fabric.switch_count(); ++at) {
            if (!needs_entries(lid, at, 1)) continue;
            const Port is = after.lfts.entry(at, lid);
            text += " " + port_name(at, before.lfts.entry(at, lid));
            if (is != before.lfts.entry(at, lid)) text += fmt::format(">{}", number(is));
        }
        return text;
    }

    std::string describe_tree(Lid lid) {
        std::string text = fmt::format("\n  group {:#x}:", number(lid));
        for (Installed* tables : {&before, &after}) {
            text += tables == &before ? " was" : "; is";
            for (const auto [at, port] : tables->mfts[lid]) {
                if (judge.fabric.link_at(at, port).leads_to_switch() &&
                    judge.active[judge.fabric.link_index(at, port)])
                    text += " " + port_name(at, port);
            }
        }
        return text;
    }
};

}  // namespace

std::string describe_loop(StageJudge judge, Installed before, Installed after) {
    const Fabric& fabric = judge.fabric;
    std::string text = fmt::format("a stage can loop, {} its end. The cables:",
                                   judge.can_loop(after, after) ? "and so can" : "but not");
    Mfts groups = before.mfts;
    groups.insert(after.mfts.begin(), after.mfts.end());
    Witness witness{std::move(judge), std::move(before), std::move(after)};
    std::erase_if(groups, [&](const auto& group) { return !witness.needs_tree(group.first); });
    std::vector<Lid> lids;
    for (Lid lid = witness.after.lfts.highest_lid(); lid != no_lid; lid = Lid(number(lid) - 1)) {
        if (witness.needs_entries(lid, 0, fabric.switch_count())) lids.push_back(lid);
    }
    for (const LinkIndex cable : cables_between_switches(fabric)) {
        const Link& link = fabric.links()[cable];
        if (witness.needs_cable(cable))
            text += fmt::format(" {}={}", witness.port_name(link.owner, link.port),
                                witness.port_name(link.peer_switch, link.peer_port));
    }
    for (const Lid lid : lids) text += witness.describe_entries(lid);
    for (const auto& [lid, tree] : groups) text += witness.describe_tree(lid);
    return text;
}

}  // namespace ibweave::testing
