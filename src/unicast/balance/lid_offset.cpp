#include "unicast/balance/lid_offset.hpp"

#include <algorithm>
#include <utility>

namespace ibweave {

LidOffset::LidOffset(const UpDownContext& updown, const LidMap& lids, unsigned offset,
                     unsigned routed)
    : updown_(updown), lids_(lids), offset_(offset), routed_(routed), targets_(updown.targets) {
    for (Target& target : targets_) {
        std::erase_if(target.base_lids,
                      [&](Lid base) { return lids.block(lids.owner(base)).size <= offset; });
        for (Lid& lid : target.base_lids) lid = lid + offset;
    }
}

unsigned LidOffset::share_of_a_port(SwitchIndex at, SwitchIndex target) const {
    const AllowedSteps allowed = updown_.paths.allowed(target);
    unsigned ports = 0;
    for (const Bundle& bundle : updown_.graph.neighbours(at))
        ports += allowed.allows(at, bundle.peer) ? bundle.count : 0;
    return ((1U << lids_.lmc()) - 1) / std::max(ports, 1U) + 1;
}

std::vector<SwitchIndex> LidOffset::find_crowded(const Lfts& lfts, SwitchIndex target, Lid lid,
                                                 std::span<const SwitchIndex> sources,
                                                 std::span<std::uint8_t> shares,
                                                 unsigned fewest) const {
    const std::span<const Port> own = lfts.column(lid);
    std::vector<const Port*> siblings;
    for_each_sibling(lid, [&](Lid sibling) { siblings.push_back(lfts.column(sibling).data()); });
    std::vector<SwitchIndex> crowded;
    for (const SwitchIndex at : sources) {
        const auto alike = std::ranges::count_if(
            siblings, [&](const Port* theirs) { return theirs[at] == own[at]; });
        if (std::cmp_less(alike, fewest) || at == target) continue;
        if (shares[at] == 0) shares[at] = static_cast<std::uint8_t>(share_of_a_port(at, target));
        if (alike >= shares[at]) crowded.push_back(at);
    }
    return crowded;
}

}  // namespace ibweave
