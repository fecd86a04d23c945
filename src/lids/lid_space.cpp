#include "lids/lid_space.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/errors.hpp"

namespace ibweave {

LidSpace::LidSpace(const Fabric& fabric, bool lmc_for_switches)
    : fabric_(fabric), lmc_for_switches_(lmc_for_switches), limit_(last_unicast_lid) {
    for (const Switch& owner : fabric.switches())
        limit_ = std::min(limit_, owner.last_routable_lid);
    for (EndpointIndex endpoint = 0; endpoint < fabric.endpoint_count(); ++endpoint) {
        if (block_size(endpoint, 1) > 1) ++block_count_;
    }
}

unsigned LidSpace::block_size(EndpointIndex endpoint, unsigned lmc) const {
    const Endpoint& port = fabric_.endpoints()[endpoint];
    const bool follows_lmc =
        port.kind != EndpointKind::Management ||
        (lmc_for_switches_ && fabric_.switches()[port.attached_switch].enhanced_port_zero);
    return follows_lmc ? 1U << lmc : 1;
}

/// No block can start at LID 0, but single LIDs can fill the rest of that first block.
unsigned LidSpace::lids_needed(unsigned lmc) const {
    const unsigned singles = fabric_.endpoint_count() - block_count_;
    return (block_count_ << lmc) + std::max(singles, (1U << lmc) - 1);
}

bool LidSpace::fits(unsigned lmc) const {
    return lids_needed(lmc) <= number(limit_);
}

std::optional<unsigned> LidSpace::largest_fitting(unsigned wanted) const {
    for (unsigned lmc = std::min(wanted, largest_lmc) + 1; lmc-- > 0;) {
        if (fits(lmc)) return lmc;
    }
    return std::nullopt;
}

void LidSpace::require_fit(unsigned lmc) const {
    if (lmc <= largest_lmc && fits(lmc)) return;
    const std::string room =
        limit_ == last_unicast_lid ? "a subnet has" : "the smallest switch table holds";
    const std::string problem =
        lmc > largest_lmc
            ? fmt::format("LMC {} is needed, but {} is the largest there is", lmc, largest_lmc)
            : fmt::format("LMC {} needs {} LIDs, but {} {}", lmc, lids_needed(lmc), room,
                          number(limit_));
    const auto possible = largest_fitting(lmc);
    throw RoutingError(possible ? fmt::format("{}; LMC {} would fit", problem, *possible)
                                : problem + "; no LMC would fit");
}

}  // namespace ibweave
