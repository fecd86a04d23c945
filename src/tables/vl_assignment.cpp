#include "tables/vl_assignment.hpp"

#include <span>

namespace ibweave {

VlSnapshot record_of(const Fabric& fabric, const VlAssignment& vls) {
    VlSnapshot record{.count = vls.count, .maps = vls.maps};
    for (SwitchIndex at = 0; vls.count > 1 && at < fabric.switch_count(); ++at) {
        const auto classes =
            std::span(vls.port_class)
                .subspan(fabric.link_index(at, management_port), fabric.links_of(at).size());
        const auto sls = std::span(vls.sls).subspan(pair_index(at), at + 1);
        record.switches.push_back({fabric.switches()[at].guid,
                                   {classes.begin(), classes.end()},
                                   {sls.begin(), sls.end()}});
    }
    return record;
}

VlAssignment vls_on(const Fabric& fabric, const VlSnapshot& record) {
    if (record.count == 1) return {};
    VlAssignment vls{record.count, std::vector<std::uint8_t>(pair_index(fabric.switch_count())),
                     std::vector<std::uint8_t>(fabric.link_count()), record.maps};
    std::vector<SwitchIndex> found;
    for (const VlSnapshot::Switch& known : record.switches) {
        const SwitchIndex at =
            found.emplace_back(fabric.find_switch(known.guid).value_or(no_index));
        if (at == no_index) continue;
        std::copy_n(known.port_class.begin(),
                    std::min(known.port_class.size(), fabric.links_of(at).size()),
                    &vls.port_class[fabric.link_index(at, management_port)]);
        for (std::size_t row = 0; row < found.size(); ++row) {
            if (found[row] != no_index) vls.sls[pair_index(at, found[row])] = known.sls[row];
        }
    }
    return vls;
}

}  // namespace ibweave
