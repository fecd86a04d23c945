#include "tables/lanes.hpp"

#include <span>

namespace ibweave {

LaneRecord record_of(const Fabric& fabric, const Lanes& lanes) {
    LaneRecord record{.count = lanes.count, .maps = lanes.maps};
    for (SwitchIndex at = 0; lanes.count > 1 && at < fabric.switch_count(); ++at) {
        const auto classes =
            std::span(lanes.port_class)
                .subspan(fabric.link_index(at, management_port), fabric.links_of(at).size());
        const auto levels = std::span(lanes.levels).subspan(pair_index(at), at + 1);
        record.switches.push_back({fabric.switches()[at].guid,
                                   {classes.begin(), classes.end()},
                                   {levels.begin(), levels.end()}});
    }
    return record;
}

Lanes lanes_on(const Fabric& fabric, const LaneRecord& record) {
    if (record.count == 1) return {};
    Lanes lanes{record.count, std::vector<std::uint8_t>(pair_index(fabric.switch_count())),
                std::vector<std::uint8_t>(fabric.link_count()), record.maps};
    std::vector<SwitchIndex> found;
    for (const LaneRecord::Switch& known : record.switches) {
        const SwitchIndex at =
            found.emplace_back(fabric.find_switch(known.guid).value_or(no_index));
        if (at == no_index) continue;
        std::copy_n(known.port_class.begin(),
                    std::min(known.port_class.size(), fabric.links_of(at).size()),
                    &lanes.port_class[fabric.link_index(at, management_port)]);
        for (std::size_t row = 0; row < found.size(); ++row) {
            if (found[row] != no_index)
                lanes.levels[pair_index(at, found[row])] = known.levels[row];
        }
    }
    return lanes;
}

}  // namespace ibweave
