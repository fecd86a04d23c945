#include "drain/drain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "drain/drain_names.hpp"
#include "support/text.hpp"

namespace ibweave {

std::string_view to_string(Drain::State state) {
    return drain_state_names.at(number(state));
}

std::string describe(const Drain& drain) {
    switch (drain.state) {
        case Drain::State::Drained:
            return drain.part + " is drained, and safe to pull";
        case Drain::State::Absent:
            return fmt::format("{} is not in the fabric, and will be drained when it comes",
                               quote(drain.name));
        case Drain::State::Waiting:
            return fmt::format("the drain of {} waits for a rebalance, as {}", drain.part,
                               drain.cause);
        case Drain::State::UnicastOnly:
            return fmt::format("{} carries no unicast, but {}", drain.part, drain.cause);
        case Drain::State::Refused:
            break;
    }
    return fmt::format("the drain of {} is refused: {}", quote(drain.name), drain.cause);
}

std::vector<Drain> find_drains(const Fabric& fabric, const LidMap& lids,
                               std::span<const std::string> names) {
    std::vector<Drain> drains;
    if (names.empty()) return drains;
    const DrainNames parts(fabric, lids);
    for (const std::string& name : names) drains.push_back(parts.find(name));
    return drains;
}

void check_against_trees(const Fabric& fabric, const Mfts& trees, std::span<Drain> drains) {
    for (Drain& drain : drains) {
        if (drain.state != Drain::State::Drained) continue;
        const Link& part = fabric.links()[drain.link];
        const auto passes = [&](SwitchPort output) {
            const Link& link = fabric.link_at(output.owner, output.port);
            return link.leads_to_switch() && link.peer_switch == part.owner &&
                   (part.port == management_port || link.peer_port == part.port);
        };
        const auto count = std::ranges::count_if(
            trees, [&](const auto& tree) { return std::ranges::any_of(tree.second, passes); });
        if (count == 0) continue;
        drain.state = Drain::State::UnicastOnly;
        drain.cause = fmt::format("{} of the SM's multicast trees pass it", count);
    }
}

std::string drain_name(const Fabric& fabric, LinkIndex link) {
    const LinkIndex other = fabric.links()[link].leads_to_switch() ? fabric.reverse(link) : link;
    return drain_name(std::min(end_at(fabric, link), end_at(fabric, other)));
}

std::string drain_name(CableEnd lower_end) {
    const auto [guid, port] = lower_end;
    return port == management_port ? to_string(guid)
                                   : fmt::format("{}:{}", to_string(guid), number(port));
}

}  // namespace ibweave
