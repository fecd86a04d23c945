#pragma once

#include "tables/mfts.hpp"
#include "theses/collective/partition.hpp"

#include <span>

namespace ibweave {

/// How a multicast finds its distributor, and the host there that represents its source.
enum class Balancing : std::uint8_t {
    Even,    ///< The least used of each.
    Random,  ///< Any, as sources could do without knowing of each other.
    Off,     ///< The source represents itself.
};

struct ScheduleRequest {
    PartitionType type = PartitionType::None;
    unsigned dilation = 2;
    Balancing balancing = Balancing::Even;
    std::uint64_t seed = 1;
};

/// One for each sender of each group, with no sends yet. Throws InputError past most_sends.
SendSchedule multicasts_of(std::span<const Group> groups);

/// Fills in the sends, for None or a type from I to IV. Throws RoutingError, with what would work,
/// if the request does not suit.
SendSchedule plan_sends(const Fabric& fabric, const Embedding& embedding, SendSchedule multicasts,
                        const ScheduleRequest& request);

}  // namespace ibweave
