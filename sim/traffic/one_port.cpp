#include "traffic/one_port.hpp"

#include "network/grid_routing.hpp"
#include "network/relay_routing.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

RunResult run_sends(const Fabric& fabric, const std::shared_ptr<const Routing>& carrier,
                    const SendSchedule& schedule, std::uint32_t flits,
                    const Parameters& parameters) {
    RelayRouting routing(carrier);
    Workload workload;
    for (const Multicast& multicast : schedule) {
        const auto group = static_cast<std::uint32_t>(workload.groups.size());
        workload.groups.push_back({.receivers = multicast.destinations});
        workload.script.push_back({.source = multicast.source, .group = group, .flits = flits});
        for (const Send& send : multicast.sends) {
            Header header = carrier->address(send.from, send.to);
            header.direction = send.direction;
            routing.add_send(send.from, multicast.source, group, std::move(header));
        }
    }
    return simulate(fabric, routing, parameters, workload, {});
}

}  // namespace

RunResult simulate_schedule(const Fabric& fabric, const Embedding& embedding,
                            const SendSchedule& schedule, const OnePortModel& model) {
    return run_sends(
        fabric, std::make_shared<GridRouting>(fabric, embedding, GridRouting::Scheme::Directed),
        schedule, model.flits,
        {.switching = Switching::Wormhole,
         .packet_flits = model.flits,
         .buffer_flits = 2,
         .link_delay = 1,
         .switch_delay = 0,
         .start_up = model.start_up,
         .ignore_speeds = true});
}

RunResult simulate_schedule(const Fabric& fabric, const std::shared_ptr<const TableRouting>& tables,
                            const SendSchedule& schedule, const OnePortModel& model) {
    if (forces_directions(schedule))
        throw RoutingError(
            "the schedule sends one way round rings, which no table gives; it can be simulated "
            "only "
            "on a whole torus without tables, and the types I and II would work");
    return run_sends(fabric, tables, schedule, model.flits, {.start_up = model.start_up});
}

}  // namespace ibweave
