// The fat-tree multicast thesis: the time until one message from each sender has reached all
// receivers, under the mlid engine and the simulator's default network.

#include "theses/experiments/theses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "control/offline_subnet.hpp"
#include "network/table_routing.hpp"
#include "theses/experiments/stock_tree.hpp"
#include "topology/generate/fat_tree.hpp"
#include "topology/host_distances.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

namespace ibweave {

namespace {

constexpr const char* receivers_links =
    "each receiver takes all its messages over one link, from when they can first arrive";

enum class Sending : std::uint8_t { PerSource, Shared, Unicast, StockShared, StockPerSource };

struct TreeCase {
    std::shared_ptr<const Fabric> fabric;
    std::string pattern;
    std::uint32_t flits = 256;
    Parameters network;
    unsigned groups = 1;
};

std::shared_ptr<const Fabric> mport_fabric(unsigned ports, unsigned levels) {
    return std::make_shared<Fabric>(generate_fat_tree(mport_shape(ports, levels)));
}

/// The four kinds of the thesis, as their names and patterns.
std::vector<std::pair<std::string, std::string>> kinds_of_traffic(const Fabric& fabric,
                                                                  unsigned many) {
    const unsigned all = fabric.host_count();
    const auto kind = [](const char* name, unsigned senders, unsigned receivers) {
        return std::pair(fmt::format("{}, {} to {}", name, senders, receivers),
                         senders == 1 ? fmt::format("one-to-many:{}", receivers)
                                      : fmt::format("many-to-many:{},{}", senders, receivers));
    };
    return {kind("one-to-many", 1, many), kind("many-to-many", many, many),
            kind("all-to-many", all, many), kind("many-to-all", many, all)};
}

Workload draw_messages(const TreeCase& which, Sending sending, std::uint64_t seed) {
    Workload workload;
    for (unsigned round = 0; round < which.groups; ++round) {
        const Workload drawn = make_workload(*which.fabric, {which.pattern, which.flits, true}, {},
                                             seed * which.groups + round);
        const auto first = static_cast<std::uint32_t>(workload.groups.size());
        if (sending != Sending::StockPerSource)
            std::ranges::copy(drawn.groups, std::back_inserter(workload.groups));
        for (Message message : drawn.script) {
            if (sending == Sending::StockPerSource)
                workload.groups.push_back(
                    part_of(drawn.groups[message.group], {message.source}, no_lid));
            message.group = sending == Sending::StockPerSource
                                ? static_cast<std::uint32_t>(workload.groups.size() - 1)
                                : first + message.group;
            workload.script.push_back(message);
        }
    }
    return workload;
}

TableSet tables_for(const Fabric& fabric, std::vector<Group> groups, Sending sending) {
    const Settings mlid{.engine = "mlid", .threads = 1};
    for (Group& group : groups)
        group.mode = sending == Sending::Shared ? GroupMode::Shared : GroupMode::PerSource;
    if (sending <= Sending::Shared) return fresh_tables(fabric, mlid, groups, log_nothing);
    TableSet tables = fresh_tables(fabric, mlid, {}, log_nothing);
    for (std::uint32_t index = 0; sending != Sending::Unicast && index < groups.size(); ++index) {
        groups[index].lid = first_multicast_lid + index;
        tables.multicast[groups[index].lid] = stock_tree(fabric, groups[index]);
        tables.groups.push_back(on_its_own_lid(groups[index], index));
    }
    return tables;
}

double completion_time(const TreeCase& which, Sending sending, std::uint64_t seed) {
    const Fabric& fabric = *which.fabric;
    const Workload workload = draw_messages(which, sending, seed);
    return simulate(fabric, TableRouting(fabric, tables_for(fabric, workload.groups, sending)),
                    which.network, workload, {.by_unicast = sending == Sending::Unicast})
        .measures.cycles;
}

double least_time(const TreeCase& which, std::uint64_t seed) {
    const Fabric& fabric = *which.fabric;
    const SwitchGraph graph(fabric);
    const Parameters& network = which.network;
    const Workload workload = draw_messages(which, Sending::PerSource, seed);
    std::vector<std::vector<Time>> first_arrivals(fabric.endpoint_count());
    for (const Message& message : workload.script) {
        const auto hops =
            distances_from(graph, {fabric.endpoints()[message.source].attached_switch});
        for (const EndpointIndex host : workload.groups[message.group].receivers) {
            const Time switches = hops[fabric.endpoints()[host].attached_switch] + 1;
            if (host != message.source)
                first_arrivals[host].push_back(network.start_up + network.link_delay +
                                               switches *
                                                   (network.link_delay + network.switch_delay));
        }
    }
    Time least = 0;
    for (std::vector<Time>& arrivals : first_arrivals) {
        std::ranges::sort(arrivals);
        Time free_at = 0;
        for (const Time arrival : arrivals) free_at = std::max(free_at, arrival) + which.flits;
        least = std::max(least, free_at);
    }
    return static_cast<double>(least - 1);
}

/// Gives a rival's time over a scheme's. Its measures share the runs that they have in common.
auto comparisons_on(const TreeCase& which) {
    std::vector<std::function<double(std::uint64_t)>> times;
    for (unsigned way = 0; way <= number(Sending::StockPerSource); ++way)
        times.emplace_back(remembered([=](std::uint64_t seed) {
            return completion_time(which, static_cast<Sending>(way), seed);
        }));
    return [=](Sending rival, Sending scheme = Sending::PerSource) -> Design::Measure {
        return [=](std::uint64_t seed) {
            const double time = times[number(rival)](seed);
            return Sample{time / times[number(scheme)](seed), time / least_time(which, seed)};
        };
    };
}

}  // namespace

Design mlid_against_unicast(Size size) {
    Design design{"Time of unicast over that of MLID multicast", receivers_links};
    const auto fabric = mport_fabric(8, size == Size::Full ? 3 : 2);
    const std::uint32_t long_message = size == Size::Full ? 256 : 16;
    for (const unsigned many : {3U, fabric->host_count() * 2 / 5}) {
        for (const auto& [name, pattern] : kinds_of_traffic(*fabric, many)) {
            for (const auto& [flits, start_up] : {std::pair(1U, 0U), {1U, 24U}, {long_message, 0U}})
                design.add(
                    {.name = fmt::format("{}, length {}, start-up {}", name, flits, start_up),
                     .is_chosen_later = start_up > 0},
                    comparisons_on({fabric, pattern, flits, {.start_up = start_up}})(
                        Sending::Unicast));
        }
    }
    design.add({"each host to 2, with all trees through one root", {}, Role::FailingControl},
               comparisons_on({fabric, "multicast:2", long_message})(Sending::Unicast,
                                                                     Sending::StockShared));
    return design;
}

Design mlid_against_shared_tree(Size size) {
    Design design{"Time of OpenSM's shared trees over that of MLID multicast", receivers_links};
    const auto fabric = mport_fabric(8, size == Size::Full ? 3 : 2);
    const std::uint32_t flits = size == Size::Full ? 256 : 64;
    const auto kinds = kinds_of_traffic(*fabric, fabric->host_count() * 2 / 5);
    const auto few = kinds_of_traffic(*fabric, fabric->host_count() / 8);
    const auto tight = comparisons_on({fabric, kinds[1].second, flits, {.buffer_flits = 32}});
    const auto eight = comparisons_on({fabric, few[1].second, flits, {}, 8});
    for (const unsigned packets : {8U, 1U}) {
        for (const auto& [name, pattern] : kinds) {
            const auto compare =
                packets == 1 && name == kinds[1].first
                    ? tight
                    : comparisons_on({fabric, pattern, flits, {.buffer_flits = packets * 32}});
            design.add(
                {fmt::format("{}, {}-packet buffers", name, packets),
                 name.starts_with("one") ? equal_to_one : above(1), Role::Test, packets == 1},
                compare(Sending::StockShared));
        }
    }
    design.add({.name = "8 groups, each " + few[1].first, .is_chosen_later = true},
               eight(Sending::StockShared));
    design.add({.name = "8 groups, each " + few[2].first, .is_chosen_later = true},
               comparisons_on({fabric, few[2].second, flits, {}, 8})(Sending::StockShared));
    design.add(
        {"many-to-many, 1-packet buffers, beside ibweave's shared tree", {}, Role::Aside, true},
        tight(Sending::Shared));
    design.add({"8 groups, beside ibweave's balanced shared trees", {}, Role::Aside, true},
               eight(Sending::Shared));
    design.add(
        {"the same, with all trees of MLID through one root", {}, Role::FailingControl, true},
        eight(Sending::Shared, Sending::StockPerSource));
    return design;
}

}  // namespace ibweave
