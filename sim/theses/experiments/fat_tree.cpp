// The fat-tree multicast thesis: the time until one message from each sender has reached all
// receivers, under the mlid engine and the simulator's default network.

#include "theses/experiments/theses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "network/table_routing.hpp"
#include "subnet/driver.hpp"
#include "topology/generate/fat_tree.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

namespace ibweave {

namespace {

constexpr std::uint64_t seeds_for_each_case = 3;

/// Times within this share of each other count as equal.
constexpr double tolerance = 0.02;

enum class Sending : std::uint8_t { PerSource, SharedTree, Unicast };

struct TreeCase {
    unsigned ports;
    unsigned levels;
    std::string kind;
    unsigned senders;  ///< In percent of the hosts, like `receivers`; 0 for one sender.
    unsigned receivers;
    std::uint32_t flits;

    bool is_plotted() const { return ports == 8 && levels == 3; }
    std::string curve() const { return fmt::format("{}-flit messages", flits); }
};

std::vector<TreeCase> tree_cases() {
    std::vector<TreeCase> cases;
    for (const auto& [ports, levels] : {std::pair(4U, 4U), {8U, 3U}, {16U, 2U}}) {
        for (const std::uint32_t flits : {1U, 32U, 256U}) {
            for (const unsigned share : {10U, 40U, 70U}) {
                cases.push_back({ports, levels, "one-to-many", 0, share, flits});
                cases.push_back({ports, levels, "many-to-many", share, share, flits});
                cases.push_back({ports, levels, "all-to-many", 100, share, flits});
                cases.push_back({ports, levels, "many-to-all", share, 100, flits});
            }
        }
    }
    return cases;
}

double completion_time(const TreeCase& which, Sending sending) {
    const Fabric fabric(generate_fat_tree(mport_shape(which.ports, which.levels)));
    const auto hosts = [&](unsigned percent) { return fabric.host_count() * percent / 100; };
    const std::string pattern =
        which.senders == 0
            ? fmt::format("one-to-many:{}", hosts(which.receivers))
            : fmt::format("many-to-many:{},{}", hosts(which.senders), hosts(which.receivers));
    double sum = 0;
    for (std::uint64_t seed = 1; seed <= seeds_for_each_case; ++seed) {
        Workload workload = make_workload(fabric, {pattern, which.flits, true}, {}, seed);
        workload.groups.front().mode =
            sending == Sending::PerSource ? GroupMode::PerSource : GroupMode::Shared;
        const TableRouting routing(fabric, fresh_tables(fabric, {.engine = "mlid", .threads = 1},
                                                        workload.groups, log_nothing));
        sum += simulate(fabric, routing, {}, workload, {.by_unicast = sending == Sending::Unicast})
                   .measures.cycles;
    }
    return sum / seeds_for_each_case;
}

/// By kind of case: the rival's time over that of per-source trees.
std::map<std::string, std::vector<double>> compare_with(Sending rival, const std::string& name,
                                                        const Workers& workers,
                                                        std::vector<Plot>& plots) {
    const std::vector<TreeCase> cases = tree_cases();
    const std::vector<double> ratios = measure_each(cases, workers, [&](const TreeCase& which) {
        return completion_time(which, rival) / completion_time(which, Sending::PerSource);
    });
    std::map<std::string, std::vector<double>> by_kind;
    std::map<std::string, Plot> plot_of_kind;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        const TreeCase& which = cases[index];
        by_kind[which.kind].push_back(ratios[index]);
        const Plot empty{which.kind + ", 8-port 3-tree", "Many, in percent of the 128 hosts",
                         "Time of " + name + " over that of MLID"};
        if (which.is_plotted())
            plot_of_kind.try_emplace(which.kind, empty)
                .first->second.add(which.curve(),
                                   which.receivers < 100 ? which.receivers : which.senders,
                                   ratios[index]);
    }
    for (auto& [kind, plot] : plot_of_kind) plots.push_back(std::move(plot));
    return by_kind;
}

Finding judge_against(Sending rival, const std::string& name, const Workers& workers) {
    Finding finding;
    std::size_t holding = 0;
    std::size_t cases = 0;
    std::vector<std::string> ranges;
    for (const auto& [kind, ratios] : compare_with(rival, name, workers, finding.plots)) {
        const bool claimed_equal = rival == Sending::SharedTree && kind == "one-to-many";
        const auto hold = std::ranges::count_if(ratios, [&](double ratio) {
            return claimed_equal ? std::abs(ratio - 1) <= tolerance : ratio > 1 + tolerance;
        });
        ranges.push_back(fmt::format("{} {:.2f} to {:.2f} (as claimed in {} of {})", kind,
                                     std::ranges::min(ratios), std::ranges::max(ratios), hold,
                                     ratios.size()));
        holding += hold;
        cases += ratios.size();
    }
    finding.measured =
        fmt::format("Time of {} over that of MLID: {}", name, fmt::join(ranges, "; "));
    finding.verdict = verdict_of(holding, cases);
    return finding;
}

}  // namespace

Finding mlid_against_unicast(const Workers& workers) {
    return judge_against(Sending::Unicast, "unicast", workers);
}

Finding mlid_against_shared_tree(const Workers& workers) {
    return judge_against(Sending::SharedTree, "a shared tree", workers);
}

}  // namespace ibweave
