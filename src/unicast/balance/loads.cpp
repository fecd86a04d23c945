#include "unicast/balance/loads.hpp"

#include <algorithm>
#include <cmath>

namespace ibweave {

namespace {

/// As add_loads for each of a target's hosts, but side by side, while a switch's links are in the
/// cache.
void add_loads_of_all(const UpDownContext& updown, const Target& target, const Lfts& lfts,
                      Loads& loads) {
    std::vector<const Port*> columns;
    for (const Lid lid : target.base_lids) columns.push_back(lfts.column(lid).data());
    const std::size_t width = columns.size();
    std::vector<std::int32_t> flow(width * lfts.switch_count());  // By switch and host.
    UpstreamOrder order(updown);
    const auto upstream = order.of(target);
    for (auto next = upstream.rbegin(); next != upstream.rend(); ++next) {
        const SwitchIndex at = *next;
        const auto own = static_cast<std::int32_t>(updown.fabric.hosts_on(at));
        const LinkIndex first = updown.fabric.link_index(at, management_port);
        for (std::size_t host = 0; host < width; ++host) {
            const std::int32_t passing = flow[at * width + host] + own;
            if (passing == 0 || columns[host][at] == no_port) continue;
            const LinkIndex link = first + number(columns[host][at]);
            loads[link] += passing;
            flow[updown.peer[link] * width + host] += passing;
        }
    }
}

void add_along(const Fabric& fabric, std::span<const Port> column, SwitchIndex from,
               std::int32_t routes, Loads& loads) {
    for (LinkIndex link = fabric.link_index(from, column[from]);
         fabric.links()[link].leads_to_switch();) {
        loads[link] += routes;
        const SwitchIndex next = fabric.links()[link].peer_switch;
        link = fabric.link_index(next, column[next]);
    }
}

}  // namespace

void trace_flow(const UpDownContext& updown, std::span<const SwitchIndex> upstream,
                std::span<const Port> column, std::span<std::int32_t> flow) {
    std::ranges::fill(flow, 0);
    for (auto at = upstream.rbegin(); at != upstream.rend(); ++at) {
        const auto passing = flow[*at] + static_cast<std::int32_t>(updown.fabric.hosts_on(*at));
        if (passing == 0 || column[*at] == no_port) continue;
        flow[*at] = passing;
        flow[updown.peer[updown.fabric.link_index(*at, column[*at])]] += passing;
    }
}

void add_loads(const UpDownContext& updown, std::span<const SwitchIndex> upstream,
               std::span<const Port> column, std::span<std::int32_t> flow, Loads& loads) {
    trace_flow(updown, upstream, column, flow);
    for (const SwitchIndex at : upstream) {
        if (flow[at] > 0) loads[updown.fabric.link_index(at, column[at])] += flow[at];
    }
}

Loads count_loads(const UpDownContext& updown, const Lfts& lfts, const Workers& workers) {
    return count_loads(updown, updown.targets, lfts, workers);
}

Loads count_loads(const UpDownContext& updown, std::span<const Target> targets, const Lfts& lfts,
                  const Workers& workers) {
    std::vector<Loads> loads(workers.count(), Loads(updown.fabric.link_count()));
    workers.for_each(targets.size(), [&](std::size_t position, unsigned worker) {
        add_loads_of_all(updown, targets[position], lfts, loads[worker]);
    });
    for (const Loads& part : std::span(loads).subspan(1))
        std::ranges::transform(loads[0], part, loads[0].begin(), std::plus{});
    return std::move(loads[0]);
}

std::int32_t routes_up_to(const Fabric& fabric, std::span<const Port> column,
                          std::span<const SwitchIndex> changed, SwitchIndex at) {
    auto routes = static_cast<std::int32_t>(fabric.hosts_on(at));
    for (const Link& link : fabric.links_of(at)) {
        if (link.leads_to_switch() && column[link.peer_switch] == link.peer_port &&
            !std::ranges::binary_search(changed, link.peer_switch))
            routes += routes_up_to(fabric, column, changed, link.peer_switch);
    }
    return routes;
}

/// Each route is the same in both versions up to the first changed switch, and is moved from there.
void move_loads(const LoadModel& model, std::span<const Port> before, std::span<const Port> after,
                std::span<const SwitchIndex> changed, Loads& loads) {
    for (const SwitchIndex at : changed) {
        const std::int32_t routes = routes_up_to(model.fabric, before, changed, at);
        add_along(model.fabric, before, at, -routes, loads);
        add_along(model.fabric, after, at, routes, loads);
    }
}

double even_load(const UpDownContext& updown, SwitchIndex at) {
    double capacity = 0;
    for (const Bundle& bundle : updown.graph.neighbours(at)) {
        for (const LinkIndex link : updown.graph.links(bundle))
            capacity += 1 / updown.slowness[link];
    }
    const double hosts = updown.fabric.hosts_on(at);
    return capacity > 0 ? hosts * (updown.fabric.host_count() - hosts) / capacity : 0;
}

double least_possible_peak(const UpDownContext& updown) {
    double bound = 0;
    for (const Target& target : updown.targets)
        bound = std::max(bound, even_load(updown, target.at));
    return std::ceil(bound);
}

double highest_load(const UpDownContext& updown, const Loads& loads) {
    double peak = 0;
    for (LinkIndex link = 0; link < loads.size(); ++link)
        peak = std::max(peak, loads[link] * double{updown.slowness[link]});
    return peak;
}

double load_floor(const UpDownContext& updown) {
    return std::max<double>(least_possible_peak(updown), updown.fabric.host_count());
}

}  // namespace ibweave
