#include "verify/traffic.hpp"

#include <algorithm>
#include <numeric>

#include "support/shuffle.hpp"

namespace ibweave {

namespace {

/// Each kind of pattern is sampled until it has had this many flows.
constexpr std::size_t flows_per_figure = 500'000;
constexpr std::size_t most_permutations = 1000;

struct Congestion {
    unsigned worst_link = 0;
    double mean_share = 0;
};

/// A host as a destination.
struct Sink {
    SwitchIndex at = no_index;
    const Port* column = nullptr;
};

/// All flows take each step together, so that their cache misses overlap.
class alignas(cache_line) Patterns {
public:
    Patterns(const Fabric& fabric, std::span<const Sink> hosts) : fabric_(fabric), hosts_(hosts) {
        for (const Link& link : fabric.links()) peer_.push_back(link.peer_switch);
    }

    /// Each host sends to the one whose number stands in its place.
    Congestion congestion(std::span<const std::uint32_t> destinations) {
        flows_.assign(peer_.size(), 0);
        steps_.clear();
        for (std::uint32_t flow = 0; flow < hosts_.size(); ++flow)
            go_on(flow, hosts_[flow].at, hosts_[destinations[flow]]);
        for (std::size_t done = 0; done < steps_.size();) {
            const auto [flow, link] = steps_[done++];
            ++flows_[link];
            go_on(flow, peer_[link], hosts_[destinations[flow]]);
        }
        busiest_.assign(hosts_.size(), 1);
        Congestion found;
        for (const auto& [flow, link] : steps_) {
            busiest_[flow] = std::max(busiest_[flow], flows_[link]);
            found.worst_link = std::max(found.worst_link, flows_[link]);
        }
        for (const unsigned flows : busiest_) found.mean_share += 1.0 / flows;
        found.mean_share /= static_cast<double>(hosts_.size());
        return found;
    }

private:
    void go_on(std::uint32_t flow, SwitchIndex at, Sink sink) {
        if (at != sink.at) steps_.emplace_back(flow, fabric_.link_index(at, sink.column[at]));
    }

    const Fabric& fabric_;
    std::span<const Sink> hosts_;
    std::vector<SwitchIndex> peer_;  ///< By link, like `flows_`.
    std::vector<unsigned> flows_;
    std::vector<std::pair<std::uint32_t, LinkIndex>> steps_;
    std::vector<unsigned> busiest_;  ///< By flow.
};

/// The random permutations, and then the shifts.
std::vector<std::vector<std::uint32_t>> list_patterns(std::size_t host_count,
                                                      std::size_t permutations) {
    std::vector<std::uint32_t> order(host_count);
    std::iota(order.begin(), order.end(), 0);
    std::vector<std::vector<std::uint32_t>> patterns;
    std::mt19937_64 random(1);
    for (std::vector<std::uint32_t> shuffled = order; patterns.size() < permutations;) {
        shuffle_repeatably(shuffled, random);
        patterns.push_back(shuffled);
    }
    const std::size_t shifts = std::min(permutations, host_count - 1);
    for (std::size_t sample = 0; sample < shifts; ++sample) {
        const auto shift = static_cast<std::ptrdiff_t>(1 + sample * (host_count - 1) / shifts);
        std::ranges::rotate_copy(order, order.begin() + shift,
                                 patterns.emplace_back(host_count).begin());
    }
    return patterns;
}

}  // namespace

TrafficFigures measure_traffic(const Fabric& fabric, const LidMap& lids,
                               const UnicastTables& tables, const Workers& workers) {
    std::vector<Sink> hosts;
    for (const EndpointIndex host : hosts_by_name(fabric))
        hosts.push_back({fabric.endpoints()[host].attached_switch,
                         tables.column(lids.block(host).base).data()});
    if (hosts.size() < 2) return {};
    const std::size_t permutations =
        std::min(flows_per_figure / hosts.size() + 1, most_permutations);
    const auto patterns = list_patterns(hosts.size(), permutations);
    std::vector<Congestion> results(patterns.size());
    std::vector<Patterns> routers(workers.count(), Patterns(fabric, hosts));
    workers.for_each(patterns.size(), [&](std::size_t pattern, unsigned worker) {
        results[pattern] = routers[worker].congestion(patterns[pattern]);
    });

    TrafficFigures figures{.random_bandwidth = 0};
    for (const Congestion& result : std::span(results).first(permutations))
        figures.random_bandwidth += result.mean_share / static_cast<double>(permutations);
    for (const Congestion& result : std::span(results).subspan(permutations))
        figures.shift_worst_link = std::max(figures.shift_worst_link, result.worst_link);
    return figures;
}

}  // namespace ibweave
