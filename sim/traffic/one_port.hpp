#pragma once

#include "fabric/grid.hpp"
#include "network/send_schedule.hpp"
#include "network/table_routing.hpp"
#include "traffic/run.hpp"

namespace ibweave {

/// Each host makes one send and takes one message at a time.
struct OnePortModel {
    std::uint32_t flits = 32;
    unsigned start_up = 30;
};

/// In the thesis's network. A message is one worm, which moves one hop in a cycle, so alone it
/// takes about `start_up` + `flits` cycles. Throws RoutingError unless the grid is whole.
RunResult simulate_schedule(const Fabric& fabric, const Embedding& embedding,
                            const SendSchedule& schedule, const OnePortModel& model);

/// On real tables, in the default network. Throws RoutingError if a send forces a direction.
RunResult simulate_schedule(const Fabric& fabric, const std::shared_ptr<const TableRouting>& tables,
                            const SendSchedule& schedule, const OnePortModel& model);

}  // namespace ibweave
