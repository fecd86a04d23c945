#pragma once

#include "subnet/engine_chain.hpp"

namespace ibweave {

/// States that may have led to the LFTs that the switches hold. `proposed` is what
/// would be installed otherwise, and `known` is the state that it came from, if any.
std::vector<RoutingState> states_behind(const HeldLfts& held, const Request& request,
                                        std::string_view engine_asked, const Candidate& proposed,
                                        const std::optional<RoutingState>& known);

/// Whether `kept`, the repair from one of those states, should be installed and not `proposed`.
bool is_worth_adopting(const Request& request, const Candidate& kept, const Candidate& proposed);

}  // namespace ibweave
