#include "network/send_schedule.hpp"

#include "support/errors.hpp"

#include <algorithm>

namespace ibweave {

bool forces_directions(const SendSchedule& schedule) {
    return std::ranges::any_of(schedule, [](const Multicast& multicast) {
        return std::ranges::any_of(multicast.sends, [](const Send& send) {
            return send.direction != Direction::Shortest;
        });
    });
}

ScheduleCost check_schedule(const Fabric& fabric, const SendSchedule& schedule) {
    ScheduleCost cost;
    std::vector<std::size_t> sends_of(fabric.endpoint_count());
    std::vector<std::size_t> holds(fabric.endpoint_count(), schedule.size());
    std::vector<unsigned> free_after(fabric.endpoint_count());
    for (std::size_t index = 0; index < schedule.size(); ++index) {
        const auto require = [&](bool condition, EndpointIndex host, const char* otherwise) {
            if (!condition)
                throw RoutingError("in multicasts[{}], {} {}", index, endpoint_name(fabric, host),
                                   otherwise);
        };
        const Multicast& multicast = schedule[index];
        holds[multicast.source] = index;
        free_after[multicast.source] = 0;
        for (const Send& send : multicast.sends) {
            require(holds[send.from] == index, send.from, "sends before it has received");
            require(holds[send.to] != index, send.to, "receives a message that it has already");
            holds[send.to] = index;
            free_after[send.to] = ++free_after[send.from];
            cost.steps = std::max(cost.steps, free_after[send.to]);
            cost.busiest = std::max(cost.busiest, ++sends_of[send.from]);
        }
        for (const EndpointIndex host : multicast.destinations)
            require(holds[host] == index, host, "is never reached");
        cost.sends += multicast.sends.size();
        cost.relays += multicast.sends.size() - multicast.destinations.size();
    }
    return cost;
}

}  // namespace ibweave
