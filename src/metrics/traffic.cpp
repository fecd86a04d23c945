#include "metrics/traffic.hpp"

#include <algorithm>

#include "fabric/link_slowness.hpp"
#include "support/sequences.hpp"

namespace ibweave {

namespace {

/// Each kind of pattern is sampled until it has had this many flows.
constexpr std::size_t flows_per_figure = 500'000;
constexpr std::size_t flows_per_sample = 16'000;
constexpr std::size_t shifts_per_sample = 37;
constexpr std::size_t most_permutations = 1000;

/// What one pattern meets.
struct Congestion {
    unsigned worst_link = 0;
    double mean_share = 0;
    double worst_load = 0;
    double weighted_share = 0;
};

/// A host as a source or a destination.
struct Terminal {
    SwitchIndex at = no_index;
    float gigabits = 0;
    const Port* column = nullptr;
};

/// All flows take each step together, so that their cache misses overlap.
class alignas(cache_line) Patterns {
public:
    Patterns(const LoadModel& model, std::span<const Terminal> hosts)
        : fabric_(model.fabric), hosts_(hosts), median_gigabits_(median_gigabits(fabric_)) {
        const bool weigh_rates = !model.ignore_speeds && has_mixed_rates(fabric_);
        for (const Link& link : fabric_.links()) {
            peer_.push_back(link.peer_switch);
            if (weigh_rates) gigabits_.push_back(link.gigabits);
        }
    }

    /// Each host sends to the one whose number stands in its place.
    Congestion congestion(std::span<const std::uint32_t> destinations) {
        follow_flows(destinations);
        Congestion found = count_flows();
        if (!gigabits_.empty()) weigh_flows(destinations, found);
        return found;
    }

private:
    void follow_flows(std::span<const std::uint32_t> destinations) {
        flows_.assign(peer_.size(), 0);
        steps_.clear();
        for (std::uint32_t flow = 0; flow < hosts_.size(); ++flow)
            go_on(flow, hosts_[flow].at, hosts_[destinations[flow]]);
        for (std::size_t done = 0; done < steps_.size();) {
            const auto [flow, link] = steps_[done++];
            ++flows_[link];
            go_on(flow, peer_[link], hosts_[destinations[flow]]);
        }
    }

    void go_on(std::uint32_t flow, SwitchIndex at, Terminal sink) {
        if (at != sink.at) steps_.emplace_back(flow, fabric_.link_index(at, sink.column[at]));
    }

    /// As if all links had one rate.
    Congestion count_flows() {
        busiest_.assign(hosts_.size(), 1);
        unsigned worst = 0;
        for (const auto& [flow, link] : steps_) {
            busiest_[flow] = std::max(busiest_[flow], flows_[link]);
            worst = std::max(worst, flows_[link]);
        }
        double share = 0;
        for (const unsigned flows : busiest_) share += 1.0 / flows;
        share /= static_cast<double>(hosts_.size());
        return {worst, share, static_cast<double>(worst), share};
    }

    void weigh_flows(std::span<const std::uint32_t> destinations, Congestion& found) {
        flows_per_gigabit_.assign(hosts_.size(), 0);
        for (const auto& [flow, link] : steps_) {
            flows_per_gigabit_[flow] = std::max(
                flows_per_gigabit_[flow], static_cast<double>(flows_[link]) / gigabits_[link]);
        }
        double share = 0;
        for (std::size_t flow = 0; flow < hosts_.size(); ++flow) {
            const float offered =
                std::min(hosts_[flow].gigabits, hosts_[destinations[flow]].gigabits);
            share += 1 / std::max(1.0, offered * flows_per_gigabit_[flow]);
        }
        found.weighted_share = share / static_cast<double>(hosts_.size());
        found.worst_load = std::ranges::max(flows_per_gigabit_) * median_gigabits_;
    }

    const Fabric& fabric_;
    std::span<const Terminal> hosts_;
    float median_gigabits_;

    // By link.
    std::vector<SwitchIndex> peer_;
    std::vector<float> gigabits_;  ///< Empty unless rates are weighed.
    std::vector<unsigned> flows_;

    std::vector<std::pair<std::uint32_t, LinkIndex>> steps_;

    // By flow: the most on any of its links.
    std::vector<unsigned> busiest_;
    std::vector<double> flows_per_gigabit_;
};

std::vector<Terminal> terminals(const LoadModel& model, const Lfts& lfts,
                                std::span<const EndpointIndex> ports) {
    const auto& [fabric, lids, ignore_speeds, workers] = model;
    std::vector<Terminal> hosts;
    for (const EndpointIndex port : ports) {
        if (lids.block(port).size > 0)
            hosts.push_back({fabric.endpoints()[port].attached_switch,
                             fabric.links()[fabric.link_to(port)].gigabits,
                             lfts.column(lids.block(port).base).data()});
    }
    return hosts;
}

/// At most `count`, evenly spaced.
std::vector<std::vector<std::uint32_t>> list_shifts(std::size_t host_count, std::size_t count) {
    const std::vector order = indices(host_count);
    std::vector<std::vector<std::uint32_t>> shifts(std::min(count, host_count - 1), order);
    for (std::size_t sample = 0; sample < shifts.size(); ++sample) {
        const auto by = static_cast<std::ptrdiff_t>(1 + sample * (host_count - 1) / shifts.size());
        std::rotate(shifts[sample].begin(), shifts[sample].begin() + by, shifts[sample].end());
    }
    return shifts;
}

/// The random permutations, and then the shifts.
std::vector<std::vector<std::uint32_t>> list_patterns(std::size_t host_count,
                                                      std::size_t permutations) {
    std::vector<std::vector<std::uint32_t>> patterns;
    std::mt19937_64 random(1);
    for (std::vector shuffled = indices(host_count); patterns.size() < permutations;) {
        shuffle_repeatably(shuffled, random);
        patterns.push_back(shuffled);
    }
    std::ranges::move(list_shifts(host_count, permutations), std::back_inserter(patterns));
    return patterns;
}

}  // namespace

TrafficFigures measure_traffic(const LoadModel& model, const Lfts& lfts) {
    const std::vector<Terminal> hosts = terminals(model, lfts, hosts_by_name(model.fabric));
    if (hosts.size() < 2) return {};
    const std::size_t permutations =
        std::min(flows_per_figure / hosts.size() + 1, most_permutations);
    const auto patterns = list_patterns(hosts.size(), permutations);
    std::vector<Congestion> results(patterns.size());
    std::vector<Patterns> routers(model.workers.count(), Patterns(model, hosts));
    model.workers.for_each(patterns.size(), [&](std::size_t pattern, unsigned worker) {
        results[pattern] = routers[worker].congestion(patterns[pattern]);
    });

    TrafficFigures figures{.random_bandwidth = 0, .weighted_bandwidth = 0};
    for (const Congestion& result : std::span(results).first(permutations)) {
        figures.random_bandwidth += result.mean_share / static_cast<double>(permutations);
        figures.weighted_bandwidth += result.weighted_share / static_cast<double>(permutations);
    }
    for (const Congestion& result : std::span(results).subspan(permutations)) {
        figures.shift_worst_link = std::max(figures.shift_worst_link, result.worst_link);
        figures.shift_worst_load = std::max(figures.shift_worst_load, result.worst_load);
    }
    return figures;
}

double sample_bandwidth(const LoadModel& model, const Lfts& lfts) {
    const std::vector<Terminal> hosts = terminals(model, lfts, hosts_of(model.fabric));
    if (hosts.size() < 2) return 1;
    const std::size_t permutations =
        std::min(flows_per_sample / hosts.size() + 1, most_permutations);
    Patterns router(model, hosts);
    std::vector destinations = indices(hosts.size());
    std::mt19937_64 random(2);
    double sum = 0;
    for (std::size_t count = 0; count < permutations; ++count) {
        shuffle_repeatably(destinations, random);
        sum += router.congestion(destinations).weighted_share;
    }
    return sum / static_cast<double>(permutations);
}

double sample_shift_load(const LoadModel& model, const Lfts& lfts,
                         std::span<const SwitchIndex> host_switches) {
    std::vector<EndpointIndex> ports;
    for (const SwitchIndex at : host_switches) {
        for (const Link& link : model.fabric.links_of(at)) {
            if (model.fabric.leads_to_host(link)) ports.push_back(link.peer_endpoint);
        }
    }
    const std::vector<Terminal> hosts = terminals(model, lfts, ports);
    if (hosts.size() < 2) return 0;
    Patterns router(model, hosts);
    double worst = 0;
    for (const auto& shift : list_shifts(hosts.size(), shifts_per_sample))
        worst = std::max(worst, router.congestion(shift).worst_load);
    return worst;
}

}  // namespace ibweave
