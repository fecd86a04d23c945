#pragma once

#include "fabric/fabric.hpp"

#include <cstdint>
#include <vector>

namespace ibweave {

/// Which way a message goes round each ring.
enum class Direction : std::uint8_t { Shortest, Positive, Negative };

enum class Phase : std::uint8_t { Balance, Distribute, Collect };

struct Send {
    EndpointIndex from = no_index;
    EndpointIndex to = no_index;
    Phase phase = Phase::Distribute;
    Direction direction = Direction::Shortest;

    bool operator==(const Send&) const = default;
};

/// One message to many, made of unicasts. A host that has it makes its sends in the order given.
struct Multicast {
    EndpointIndex source = no_index;
    std::vector<EndpointIndex> destinations;  ///< Sorted, and without the source.
    std::vector<Send> sends;

    bool operator==(const Multicast&) const = default;
};

/// Multicasts that all start at once.
using SendSchedule = std::vector<Multicast>;

/// Destinations or sends in one schedule, whose file then still has a size that can be read.
inline constexpr std::size_t most_sends = 1'000'000;

/// Whether any send asks for a way that an LFT does not give.
bool forces_directions(const SendSchedule& schedule);

struct ScheduleCost {
    std::size_t sends = 0;
    std::size_t relays = 0;  ///< Sends to hosts that only pass the message on.
    unsigned steps =
        0;  ///< Of the longest multicast if it ran alone, at one send for each host and step.
    std::size_t busiest = 0;  ///< The most sends of one host.
};

/// Proves that each destination is reached, that nobody receives twice, and that nobody sends what
/// it has not yet received. It shares no code with the planner. Throws RoutingError.
ScheduleCost check_schedule(const Fabric& fabric, const SendSchedule& schedule);

}  // namespace ibweave
