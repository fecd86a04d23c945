#pragma once

#include "fabric/grid.hpp"
#include "network/send_schedule.hpp"
#include "traffic/run.hpp"

namespace ibweave {

/// Each host makes one send and takes one message at a time. A message is one worm, which moves
/// one hop in a cycle, so alone it takes about `start_up` + `flits` cycles.
struct OnePortModel {
    std::uint32_t flits = 32;
    unsigned start_up = 30;
};

/// Throws RoutingError unless the grid is whole.
RunResult simulate_schedule(const Fabric& fabric, const Embedding& embedding,
                            const SendSchedule& schedule, const OnePortModel& model);

}  // namespace ibweave
