#pragma once

#include "subnet/engine_chain.hpp"

namespace ibweave {

/// The state that follows `last` once `chosen` is installed, without its multicast trees. It takes
/// over the routing's plan, and what it needs of `last`. `service` is that of the request, or null.
RoutingState next_state(const Request& request, std::string_view engine_asked, Candidate& chosen,
                        const ServiceFabric* service, std::optional<RoutingState>& last);

}  // namespace ibweave
