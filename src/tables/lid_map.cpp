#include "tables/lid_map.hpp"

#include <algorithm>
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
            throw RoutingError("LIDs {} to {} are not all unicast LIDs", number(block.base),
                               end - 1);
        }
        if (end > owners_.size()) owners_.resize(end, no_index);
        for (unsigned lid = number(block.base); lid < end; ++lid) {
            if (std::exchange(owners_[lid], endpoint) != no_index) {
                throw RoutingError("two ports have LID {}", lid);
            }
        }
    }
}

LidMap carry_over(const LidMap& lids, const Fabric& from, const Fabric& to) {
    std::vector<LidBlock> blocks;
    for (const Endpoint& port : to.endpoints())
        blocks.push_back(lids.block(from.find_endpoint(port.guid).value()));
    return {std::move(blocks), lids.lmc()};
}

LidMap find_owners(const Fabric& fabric, const LidRecords& records) {
    std::vector<bool> taken(0x10000 + (1U << largest_lmc), true);
    std::fill_n(taken.begin() + 1, number(last_unicast_lid), false);
    for (const auto& [guid, block] : records)
        std::fill_n(taken.begin() + number(block.base), block.size, true);

    std::vector<LidBlock> blocks;
    unsigned lmc = 0;
    for (const Endpoint& port : fabric.endpoints()) {
        LidBlock& block = blocks.emplace_back();
        const auto own = taken.begin() + number(port.lid);
        if (const auto record = records.find(port.guid); record != records.end()) {
            block = record->second;
        } else if (std::count(own, own + (1U << port.lmc), true) == 0) {
            block = {port.lid, 1U << port.lmc};
            std::fill_n(own, block.size, true);
        }
        while ((1U << lmc) < block.size) ++lmc;
    }
    return {std::move(blocks), lmc};
}

}  // namespace ibweave
