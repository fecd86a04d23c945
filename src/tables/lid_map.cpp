#include "tables/lid_map.hpp"

#include <fmt/core.h>

#include <utility>

#include "support/errors.hpp"

namespace ibweave {

LidMap::LidMap(std::vector<LidBlock> blocks, unsigned lmc)
    : blocks_(std::move(blocks)), owners_(1, no_index), lmc_(lmc) {
    for (EndpointIndex endpoint = 0; endpoint < blocks_.size(); ++endpoint) {
        const LidBlock block = blocks_[endpoint];
        if (block.size == 0) continue;
        const unsigned end = number(block.base) + block.size;
        if (block.base == no_lid || end > number(first_multicast_lid)) {
            throw RoutingError(
                fmt::format("LIDs {} to {} are not all unicast LIDs", number(block.base), end - 1));
        }
        if (end > owners_.size()) owners_.resize(end, no_index);
        for (unsigned lid = number(block.base); lid < end; ++lid) {
            if (std::exchange(owners_[lid], endpoint) != no_index) {
                throw RoutingError(fmt::format("two ports have LID {}", lid));
            }
        }
    }
}

}  // namespace ibweave
