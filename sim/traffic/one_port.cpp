#include "traffic/one_port.hpp"

#include "network/grid_routing.hpp"
#include "network/relay_routing.hpp"

namespace ibweave {

RunResult simulate_schedule(const Fabric& fabric, const Embedding& embedding,
                            const SendSchedule& schedule, const OnePortModel& model) {
    RelayRouting routing(
        std::make_unique<GridRouting>(fabric, embedding, GridRouting::Scheme::Directed));
    Workload workload;
    for (const Multicast& multicast : schedule) {
        const auto group = static_cast<std::uint32_t>(workload.groups.size());
        workload.groups.push_back({.receivers = multicast.destinations});
        workload.script.push_back(
            {.source = multicast.source, .group = group, .flits = model.flits});
        for (const Send& send : multicast.sends)
            routing.add_send(send.from, multicast.source, group,
                             {.direction = send.direction, .destination = send.to});
    }
    const Parameters wormhole{.switching = Switching::Wormhole,
                              .packet_flits = model.flits,
                              .buffer_flits = 2,
                              .link_delay = 1,
                              .switch_delay = 0,
                              .start_up = model.start_up,
                              .ignore_speeds = true};
    return simulate(fabric, routing, wormhole, workload, {});
}

}  // namespace ibweave
