// jobs_benchmark [DUMP...]: the pace of scattered jobs in the model and in the simulator, what it
// costs to start one, and how the pace holds as jobs come and go.

#include <fmt/format.h>

#include <filesystem>

#include "benchmarks/median.hpp"
#include "control/offline_subnet.hpp"
#include "demand/nodes.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/scheduler.hpp"
#include "harness/sites.hpp"
#include "network/table_routing.hpp"
#include "support/sequences.hpp"
#include "support/stopwatch.hpp"
#include "topology/generate/recipe.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

namespace ibweave::testing {

namespace {

constexpr unsigned steps_to_scatter = 400;

double simulated_ring_pace(const OfflineSubnet& subnet, std::shared_ptr<const JobList> jobs) {
    const Fabric& fabric = subnet.fabric();
    const TableRouting routing(fabric, {subnet.lids(), subnet.unicast().lfts}, 1);
    const Parameters parameters{.ignore_speeds = true};
    const Workload workload = make_workload(
        fabric,
        {.pattern = "job-rings", .message_flits = parameters.packet_flits, .jobs = std::move(jobs)},
        {}, 1);
    return simulate(fabric, routing, parameters, workload, {.load = 1}).measures.job_pace;
}

void compare_paces(const std::string& name, const Fabric& fabric) {
    Scheduler scheduler(fabric, 1);
    scheduler.run(steps_to_scatter);
    fmt::print("| {} |", name);
    for (const auto& jobs : {std::shared_ptr<const JobList>(), scheduler.jobs()}) {
        OfflineSubnet subnet({.jobs = jobs}, log_nothing);
        subnet.sweep(fabric);
        const Paces paces = pace_under(subnet, *scheduler.jobs());
        fmt::print(" {:.2f} | {:.2f} | {:.2f} |", paces[JobPattern::AllToAll],
                   paces[JobPattern::Ring], simulated_ring_pace(subnet, scheduler.jobs()));
    }
    fmt::print("\n");
}

double time_sweep(OfflineSubnet& subnet, Fabric fabric) {
    Stopwatch stopwatch;
    subnet.sweep(std::move(fabric));
    return stopwatch.lap();
}

void time_starts(const std::string& name, const Fabric& fabric) {
    Scheduler scheduler(fabric, 1);
    scheduler.run(steps_to_scatter);
    OfflineSubnet subnet({.jobs = scheduler.jobs()}, log_nothing);
    subnet.sweep(fabric);
    subnet.intent.is_awaited = true;
    std::vector<double> starts;
    std::vector<double> fresh;
    std::vector<double> fresh_with_jobs;
    for (int job = 0; job < 21; ++job) {
        scheduler.start(64);
        JobList before = *scheduler.jobs();
        before.jobs.pop_back();
        subnet.intent.settings.jobs = std::make_shared<const JobList>(before);
        subnet.sweep(fabric);
        subnet.prepare();
        subnet.intent.settings.jobs = scheduler.jobs();
        starts.push_back(time_sweep(subnet, fabric));
        OfflineSubnet other({}, log_nothing);
        fresh.push_back(time_sweep(other, fabric));
        OfflineSubnet third({.jobs = scheduler.jobs()}, log_nothing);
        fresh_with_jobs.push_back(time_sweep(third, fabric));
    }
    fmt::print(
        "{}: a start of 64 nodes {:.1f} ms, a fresh routing {:.1f} ms, or with the jobs {:.1f} "
        "ms\n",
        name, 1000 * median_of(starts), 1000 * median_of(fresh), 1000 * median_of(fresh_with_jobs));
}

/// Every host is in a job of 32 nodes that are drawn at random.
void time_a_cable(const Fabric& fabric) {
    constexpr std::size_t job_size = 32;
    std::vector<EndpointIndex> hosts = hosts_of(fabric);
    std::mt19937_64 random(1);
    shuffle_repeatably(hosts, random);
    JobList list;
    for (std::size_t host = 0; host < hosts.size(); ++host) {
        if (host % job_size == 0) list.jobs.push_back({std::to_string(host)});
        list.jobs.back().nodes.emplace_back(node_name(fabric.endpoints()[hosts[host]]));
    }
    const Fabric damaged = fabric.without_cable(cables_between_switches(fabric)[100]);
    for (const auto& jobs :
         {std::shared_ptr<const JobList>(), std::make_shared<const JobList>(list)}) {
        OfflineSubnet subnet({.jobs = jobs}, log_nothing);
        subnet.sweep(fabric);
        subnet.intent.is_awaited = true;
        fmt::print("{} hosts, {} jobs:", hosts.size(), jobs ? jobs->jobs.size() : 0);
        for (const auto& [event, next] : {std::pair{"goes", &damaged}, {"returns", &fabric}}) {
            subnet.prepare();
            const double seconds = time_sweep(subnet, *next);
            fmt::print(" a cable {} in {:.0f} ms and {} entries;", event, 1000 * seconds,
                       subnet.rollout().transition().value().rewrites.entries);
        }
        fmt::print("\n");
    }
}

/// Single states differ widely, so this gives the means over all steps. The plugin improves the
/// routes at most once a minute, which is taken to be after every tenth step.
void follow_a_long_run(const std::string& name, const Fabric& fabric, bool improves) {
    constexpr unsigned steps = 2000;
    constexpr unsigned steps_between_improvements = 10;
    Scheduler scheduler(fabric, 1, Scheduler::Sizes::Round);
    scheduler.run(steps_to_scatter);
    OfflineSubnet subnet({}, log_nothing);
    subnet.intent.is_awaited = true;
    Paces means;
    unsigned improvements = 0;
    for (unsigned step = 1; step <= steps; ++step) {
        scheduler.step();
        subnet.intent.settings.jobs = scheduler.jobs();
        subnet.sweep(fabric);
        if (subnet.last().lfts().jobs.are_some_left && subnet.improve_jobs()) subnet.sweep(fabric);
        if (improves && step % steps_between_improvements == 0 && subnet.improve_jobs()) {
            subnet.sweep(fabric);
            ++improvements;
        }
        const Paces paces = pace_under(subnet, *scheduler.jobs());
        for (const JobPattern pattern : job_patterns) means[pattern] += paces[pattern] / steps;
    }
    fmt::print("{}: over {} starts and ends with {} improvements: {}\n", name, steps, improvements,
               describe_paces(means));
}

void run(std::span<char*> dumps) {
    std::vector<std::pair<std::string, Fabric>> fabrics;
    for (const Recipe& recipe :
         {Recipe{"mport", {"36", "2"}, "4xEDR", false, 0, {.dead_links = 13, .dead_hosts = 20}},
          Recipe{"mport", {"16", "3"}}, Recipe{"fattree", {"24,12,8", "1,12,4", "1,1,3"}},
          Recipe{"dragonfly", {"8", "4", "4"}}, Recipe{"torus", {"8,8,8", "2"}}})
        fabrics.emplace_back("`" + command_for(recipe) + "`", generate_fabric(recipe));
    for (const std::filesystem::path dump : dumps)
        fabrics.emplace_back(dump.stem(), read_file(dump, read_topology));
    fmt::print(
        "| Fabric | Without jobs: all-to-all | Ring | Simulated | With jobs: all-to-all | Ring | "
        "Simulated |\n|---|--:|--:|--:|--:|--:|--:|\n");
    for (const auto& [name, fabric] : fabrics) compare_paces(name, fabric);
    time_starts(fabrics.back().first, fabrics.back().second);
    time_a_cable(Fabric(generate_fabric({"mport", {"36", "3"}})));
    for (const bool improves : {false, true})
        follow_a_long_run(fabrics.back().first, fabrics.back().second, improves);
}

}  // namespace

}  // namespace ibweave::testing

int main(int count, char** arguments) {
    ibweave::testing::run({arguments + 1, arguments + count});
}
