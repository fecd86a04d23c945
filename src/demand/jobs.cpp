#include "demand/jobs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "support/sequences.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_nodes_named = 5;

/// By rank; no_index where a node lacks this rail.
using Rail = std::vector<EndpointIndex>;

std::string list_some(const std::vector<std::string>& nodes) {
    const auto named = std::span(nodes).first(std::min(nodes.size(), most_nodes_named));
    const std::size_t more = nodes.size() - named.size();
    return fmt::format("{}{}", fmt::join(named, ", "),
                       more > 0 ? fmt::format(" and {} more", more) : "");
}

void warn_of(const std::vector<std::string>& nodes, std::string_view what, Job& job) {
    if (!nodes.empty())
        job.warnings.push_back(
            fmt::format("job {} has nodes {}: {}", quote(job.name), what, list_some(nodes)));
}

/// A node that has fewer ports than the `model` is matched with it by their labels.
void put_on_rails(const Fabric& fabric, std::span<const EndpointIndex> ports,
                  std::span<const EndpointIndex> model, std::size_t rank,
                  std::vector<Rail>& rails) {
    const auto label = [&](EndpointIndex port) { return label_of(fabric.endpoints()[port]); };
    std::vector<EndpointIndex> unmatched;
    for (const EndpointIndex port : ports) {
        const std::size_t rail = std::ranges::find(model, label(port), label) - model.begin();
        if (ports.size() < model.size() && rail < model.size() && rails[rail][rank] == no_index)
            rails[rail][rank] = port;
        else
            unmatched.push_back(port);
    }
    for (const EndpointIndex port : unmatched)
        (*std::ranges::find(rails, no_index, [&](const Rail& rail) { return rail[rank]; }))[rank] =
            port;
}

std::vector<Rail> find_rails(const Fabric& fabric, const Nodes& nodes, const JobEntry& entry,
                             Job& job) {
    std::vector<std::span<const EndpointIndex>> ports;
    for (const std::string& name : entry.nodes) ports.push_back(nodes.ports_of(name));
    if (ports.empty()) return {};
    const auto model = std::ranges::max(ports, {}, [](const auto& some) { return some.size(); });
    std::vector rails(model.size(), Rail(ports.size(), no_index));
    std::vector<std::string> unknown;
    std::vector<std::string> short_of_ports;
    std::vector<std::string> repeated;
    std::set<EndpointIndex> seen;
    for (std::size_t rank = 0; rank < ports.size(); ++rank) {
        if (!ports[rank].empty() && !seen.insert(ports[rank].front()).second) {
            repeated.push_back(quote(entry.nodes[rank]));
            continue;
        }
        put_on_rails(fabric, ports[rank], model, rank, rails);
        if (ports[rank].empty() || ports[rank].size() < model.size())
            (ports[rank].empty() ? unknown : short_of_ports).push_back(quote(entry.nodes[rank]));
    }
    job.node_count = static_cast<unsigned>(ports.size() - unknown.size() - repeated.size());
    warn_of(unknown, "that are not in the fabric", job);
    warn_of(repeated, "that it has under another name too", job);
    warn_of(short_of_ports, fmt::format("with fewer than {} ports up", model.size()), job);
    return rails;
}

/// A rank's flows share its port.
void add_own_flows(const JobEntry& entry, const Rail& rail, Job& job) {
    std::vector<unsigned> sent(rail.size());
    std::vector<unsigned> received(rail.size());
    for (const auto& [from, to] : entry.flows) {
        ++sent[from];
        ++received[to];
    }
    for (const auto& [from, to] : entry.flows) {
        if (rail[from] != no_index && rail[to] != no_index)
            job.flows.push_back(
                {rail[from], rail[to], 1 / static_cast<float>(std::max(sent[from], received[to]))});
    }
}

void add_collectives(const JobEntry& entry, Rail rail, Job& job) {
    std::erase(rail, no_index);
    if (rail.size() < 2) return;
    for (const unsigned stride : entry.strides) {
        for (std::size_t rank = 0; rank < rail.size(); ++rank)
            job.flows.push_back({rail[rank], rail[(rank + stride) % rail.size()],
                                 1 / static_cast<float>(entry.strides.size())});
    }
    job.rails.push_back(std::move(rail));
}

Job find_job(const Fabric& fabric, const Nodes& nodes, const JobEntry& entry, std::size_t place) {
    Job job{.name = entry.name.empty() ? fmt::format("jobs[{}]", place) : entry.name,
            .id = id_of(entry),
            .weight = entry.weight};
    for (const Rail& rail : find_rails(fabric, nodes, entry, job)) {
        if (entry.flows.empty())
            add_collectives(entry, rail, job);
        else
            add_own_flows(entry, rail, job);
        SwitchIndex last = no_index;
        for (const EndpointIndex port : rail) {
            if (port == no_index) continue;
            const Link& link = fabric.links()[fabric.link_to(port)];
            job.gigabits = std::max(job.gigabits, link.gigabits);
            job.spans_switches |= last != no_index && last != link.owner;
            last = link.owner;
            ++job.port_count;
        }
    }
    return job;
}

std::vector<Job> jobs_on(const Fabric& fabric, const Nodes& nodes, const JobList& list) {
    std::vector<Job> jobs;
    for (const JobEntry& entry : list.jobs)
        jobs.push_back(find_job(fabric, nodes, entry, jobs.size()));
    return jobs;
}

/// Nothing if the job is not on record.
std::optional<std::uint64_t> ports_on_record(const Job& job, const std::set<JobId>& ids) {
    constexpr std::uint64_t most_ports = 0xffff;
    const auto found = ids.upper_bound(job.id);
    if (!ids.contains(job.id) || found == ids.end()) return std::nullopt;
    const std::uint64_t ports = number(*found) - number(job.id) - 1;
    return ports <= most_ports ? std::optional(ports) : std::nullopt;
}

}  // namespace

bool has_gained_ports(const Job& job, const std::set<JobId>& ids) {
    return ports_on_record(job, ids) < job.port_count;
}

void record_job(const Job& job, const std::set<JobId>* earlier, bool is_routed,
                std::set<JobId>& ids) {
    std::optional ports = earlier != nullptr ? ports_on_record(job, *earlier) : std::nullopt;
    if (is_routed) ports = std::max<std::uint64_t>(ports.value_or(0), job.port_count);
    if (ports) ids.insert({job.id, JobId{number(job.id) + 1 + *ports}});
}

std::vector<Job> find_jobs(const Fabric& fabric, const JobList& list) {
    return list.jobs.empty() ? std::vector<Job>() : jobs_on(fabric, Nodes(fabric), list);
}

KnownTraffic::KnownTraffic(const Fabric& fabric, const JobList* list) : storage(hosts_of(fabric)) {
    std::erase_if(storage, [&](EndpointIndex port) { return !fabric.endpoints()[port].stores; });
    if (2 * storage.size() > fabric.host_count()) storage.clear();
    if (list != nullptr && !(list->jobs.empty() && list->storage.empty())) {
        const Nodes nodes(fabric);
        jobs = jobs_on(fabric, nodes, *list);
        std::vector<std::string> unknown;
        for (const std::string& name : list->storage) {
            const std::span<const EndpointIndex> ports = nodes.ports_of(name);
            std::ranges::copy(ports, std::back_inserter(storage));
            if (ports.empty()) unknown.push_back(quote(name));
        }
        if (!unknown.empty())
            unknown_storage =
                "the storage has nodes that are not in the fabric: " + list_some(unknown);
    }
    sort_and_drop_repeats(storage);
    std::ranges::stable_sort(
        storage, {}, [&](EndpointIndex port) { return node_name(fabric.endpoints()[port]); });
}

bool KnownTraffic::matters() const {
    return !storage.empty() || std::ranges::any_of(jobs, &Job::spans_switches);
}

}  // namespace ibweave
