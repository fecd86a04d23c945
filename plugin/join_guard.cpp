#include "plugin/join_guard.hpp"

#include <algorithm>

#include "plugin/live_fabric.hpp"
#include "plugin/mft_blocks.hpp"

namespace ibweave {

std::optional<MulticastTree> JoinGuard::tree_in_the_way(const Fabric& fabric, Lid lid,
                                                        const MulticastTree& next) const {
    MulticastTree confirmed = recorded_tree(courier_.records, fabric, lid);
    // The masks of a sick switch are sealed off.
    std::erase_if(confirmed, [&](SwitchPort output) {
        const Guid guid = fabric.switches()[output.owner].guid;
        return find_live_switch(opensm_.subn, guid) == nullptr ||
               courier_.records.at(guid).ignores(Attribute::Mft);
    });
    const auto installed = installed_.find(lid);
    if ((installed != installed_.end() && installed->second == confirmed) ||
        std::ranges::includes(next, confirmed) || std::ranges::includes(confirmed, next))
        return std::nullopt;
    return confirmed;
}

bool JoinGuard::note_unconfirmed_writes() {
    has_unchecked_writes = false;
    Smps writes;
    for_each_in<osm_switch_t>(opensm_.subn.sw_guid_tbl, [&](osm_switch_t& live) {
        const auto record = courier_.records.find(guid_of(live));
        if (record != courier_.records.end() && !record->second.ignores(Attribute::Mft))
            write_mft(live, record->second, writes);
    });
    courier_.take_for_sent(writes);
    return !writes.empty();
}

}  // namespace ibweave
