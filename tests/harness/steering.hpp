#pragma once

#include <map>
#include <sstream>

#include "control/offline_subnet.hpp"
#include "formats/state/state_file.hpp"

namespace ibweave::testing {

/// Remembers the first LID that each pair of hosts was steered to.
class SteeredLids {
public:
    /// The pairs of the subnet's last sweep that now get another.
    unsigned count_changes(const OfflineSubnet& subnet) {
        const PathSelection& selection = subnet.unicast().path_selection;
        const std::vector<EndpointIndex> hosts = hosts_of(subnet.fabric());
        const auto ports = subnet.fabric().endpoints();
        unsigned changes = 0;
        for (const EndpointIndex source : hosts) {
            for (const EndpointIndex target : hosts) {
                const Lid lid = select_lid(selection, subnet.lids(), source, target);
                const auto first =
                    first_.try_emplace({ports[source].guid, ports[target].guid}, lid);
                changes += first.first->second != lid ? 1 : 0;
            }
        }
        return changes;
    }

private:
    std::map<std::pair<Guid, Guid>, Lid> first_;
};

/// What another process would read of the subnet.
inline PreviousRun left_on_disk(const OfflineSubnet& subnet) {
    std::stringstream file;
    write_state(file, subnet.state(), subnet.state().trees);
    return {subnet.records(), read_state(file, "state").state, subnet.groups()};
}

}  // namespace ibweave::testing
