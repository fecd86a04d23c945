#include "lids/lmc_choice.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

using Votes = std::array<unsigned, largest_lmc + 1>;

unsigned winner(const Votes& votes) {
    return static_cast<unsigned>(std::ranges::max_element(votes) - votes.begin());
}

}  // namespace

LmcRequest parse_lmc(std::string_view text) {
    if (text == "auto") return {LmcRequest::Kind::Automatic};
    for (unsigned lmc = 0; lmc <= largest_lmc; ++lmc) {
        if (text == std::to_string(lmc)) return {LmcRequest::Kind::Fixed, lmc};
    }
    throw InputError("the LMC must be auto or 0 to {}, not {}", largest_lmc, quote(text));
}

unsigned lmc_for(std::size_t ways) {
    return ways <= 1 ? 0 : static_cast<unsigned>(std::bit_width(ways - 1));
}

unsigned useful_lmc(const Topology& topology) {
    const SwitchGraph& graph = topology.graph(Links::WithoutLateral);
    const std::vector<std::uint32_t>& depth = topology.hierarchy().depth;
    std::vector<unsigned> ways_up(depth.size());
    unsigned most = 1;
    for (const SwitchIndex at : inverse_permutation(depth)) {
        unsigned ways = 0;
        for (const Bundle& bundle : graph.neighbours(at)) {
            if (depth[bundle.peer] < depth[at]) ways += bundle.count * ways_up[bundle.peer];
        }
        ways_up[at] = std::clamp(ways, 1U, 1U << largest_lmc);
        if (topology.fabric().hosts_on(at) > 0) most = std::max(most, ways_up[at]);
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
