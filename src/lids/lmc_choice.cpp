#include "lids/lmc_choice.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "support/permutation.hpp"
#include "topology/lateral_links.hpp"

namespace ibweave {

namespace {

using Votes = std::array<unsigned, largest_lmc + 1>;

unsigned winner(const Votes& votes) {
    return static_cast<unsigned>(std::ranges::max_element(votes) - votes.begin());
}

}  // namespace

unsigned lmc_for(std::size_t ways) {
    return ways <= 1 ? 0 : static_cast<unsigned>(std::bit_width(ways - 1));
}

unsigned useful_lmc(const Fabric& fabric, const Workers& workers) {
    const SwitchGraph graph = without_lateral_links(fabric);
    const std::vector<std::uint32_t> depth = find_hierarchy(fabric, graph, workers).depth;
    std::vector<unsigned> ways_up(depth.size());
    unsigned most = 1;
    for (const SwitchIndex at : inverse_permutation(depth)) {
        unsigned ways = 0;
        for (const Bundle& bundle : graph.neighbours(at)) {
            if (depth[bundle.peer] < depth[at]) ways += bundle.count * ways_up[bundle.peer];
        }
        ways_up[at] = std::clamp(ways, 1U, 1U << largest_lmc);
        if (fabric.hosts_on(at) > 0) most = std::max(most, ways_up[at]);
    }
    return lmc_for(most);
}

std::optional<unsigned> lmc_on_record(const Fabric& fabric, const LidRecords& records) {
    Votes votes{};
    for (const Endpoint& port : fabric.endpoints()) {
        const auto record = records.find(port.guid);
        if (port.carries_traffic() && record != records.end())
            ++votes[std::min(lmc_for(record->second.size), largest_lmc)];
    }
    return votes != Votes{} ? std::optional(winner(votes)) : std::nullopt;
}

unsigned lmc_found(const Fabric& fabric) {
    Votes votes{};
    for (const Endpoint& port : fabric.endpoints()) {
        if (port.carries_traffic() && port.lid != no_lid && port.lid <= last_unicast_lid)
            ++votes.at(port.lmc);
    }
    return winner(votes);
}

}  // namespace ibweave
