#include "plugin/forced_writes.hpp"

#include <utility>

namespace ibweave {

void ForcedWrites::hide(osm_subn_t& subnet) {
    const auto take = [&](unsigned& mark) {
        if (mark != 0) hidden_.emplace_back(&mark, std::exchange(mark, 0));
    };
    take(subnet.need_update);
    for_each_in<osm_node_t>(subnet.node_guid_tbl, [&](osm_node_t& node) {
        // This one is for the LFT and the SL-to-VL tables alone, so it is not needed again.
        if (node.sw != nullptr) node.sw->need_update = 0;
        for (unsigned port = 0; subnet.opt.qos != 0 && port < node.physp_tbl_size; ++port)
            take(node.physp_table[port].need_update);
    });
}

void ForcedWrites::show() {
    for (const auto& [mark, value] : std::exchange(hidden_, {})) *mark = value;
}

}  // namespace ibweave
