#include "jobs/job_routing.hpp"

#include "jobs/kept_routes.hpp"
#include "jobs/storage.hpp"

namespace ibweave {

namespace {

// For a sweep, for a job that is waiting, about a second's work, and that of a thread which nobody
// waits for.
constexpr JobEffort brief_effort{.rounds = 4, .prices = 300'000, .heat = 0};
constexpr JobEffort quick_effort{.rounds = 4, .prices = 4'000'000, .heat = 0};
constexpr JobEffort thorough_effort{.rounds = 200, .prices = 20'000'000, .heat = 9};
constexpr JobEffort leisurely_effort{.rounds = 1200, .prices = 120'000'000, .heat = 9};

// To judge new routes takes a walk for each pair of each job, and to find them a search for each
// pair of the new jobs. So many take some tens of milliseconds.
constexpr std::uint64_t most_pairs_judged_briefly = 1'000'000;
constexpr std::uint64_t most_pairs_routed_briefly = 50'000;

bool is_too_much(JobWork work, const JobTraffic& traffic, std::span<const std::uint32_t> fresh) {
    std::uint64_t pairs = 0;
    for (const std::uint32_t job : fresh) pairs += traffic[job].pairs();
    return work == JobWork::None ||
           (work == JobWork::Brief &&
            (pairs > most_pairs_routed_briefly || traffic.pairs() > most_pairs_judged_briefly));
}

struct JobLayers {
    explicit JobLayers(const JobGround& ground)
        : steps(ground.request, ground.own, ground.groundwork.paths),
          base(ground.traffic.storage.empty()
                   ? ground.own.lfts.overlay()
                   : balance_storage(ground.request, steps, ground.own.lfts,
                                     ground.traffic.storage)),
          traffic(ground.request, ground.traffic.jobs, ground.steering) {}

    Lfts keep(const PlacedJobs& placed, std::span<const std::uint32_t> jobs) {
        return placed.change
                   ? keep_job_routes(traffic, steps, base, placed.lfts, jobs, *placed.change)
                   : with_columns_of(traffic, jobs, base, placed.lfts);
    }

    LegalSteps steps;
    Lfts base;  ///< With the routes of storage.
    JobTraffic traffic;
};

/// Null unless there are some to copy routes to. Each pair of a rail is steered in its own way.
const TwinRails* twins_for(const JobGround& ground, Groundwork& groundwork) {
    if (!groundwork.paths || (ground.steering != nullptr && ground.request.lids.lmc() > 0))
        return nullptr;
    if (!groundwork.twins) groundwork.twins = std::make_shared<const TwinRails>(ground.request);
    return groundwork.twins->count() > 0 ? groundwork.twins.get() : nullptr;
}

}  // namespace

JobRoutes route_known_traffic(const JobGround& ground, const PlacedJobs* placed, JobWork work) {
    JobLayers layers(ground);
    auto& [steps, base, traffic] = layers;
    std::vector<std::uint32_t> kept;
    std::vector<std::uint32_t> fresh;
    for (std::uint32_t job = 0; job < traffic.size(); ++job) {
        if (!traffic.is_routed(job)) continue;
        const bool is_known = placed != nullptr && placed->ids.contains(traffic[job].job().id);
        const bool is_anothers = placed != nullptr && !is_known && placed->may_be_anothers &&
                                 differs_only_on_routes_of(traffic, job, base, placed->lfts);
        if (is_known || is_anothers) kept.push_back(job);
        if (!is_known || has_gained_ports(traffic[job].job(), placed->ids)) fresh.push_back(job);
    }
    JobRoutes routes{kept.empty() ? base.overlay() : layers.keep(*placed, kept)};
    routes.record.groundwork = {steps.paths(), ground.groundwork.twins};
    routes.record.are_some_left = !fresh.empty() && is_too_much(work, traffic, fresh);
    for (std::uint32_t job = 0; job < traffic.size(); ++job) {
        const bool is_left = routes.record.are_some_left && std::ranges::binary_search(fresh, job);
        record_job(traffic[job].job(), placed != nullptr ? &placed->ids : nullptr, !is_left,
                   routes.record.ids);
    }
    if (routes.record.are_some_left || fresh.empty()) return routes;
    const bool is_a_start = placed != nullptr && !placed->ids.empty();
    const JobEffort& unhurried =
        work == JobWork::Quick || is_a_start ? quick_effort : thorough_effort;
    const JobTask task{traffic,     steps, base,
                       routes.lfts, fresh, twins_for(ground, routes.record.groundwork)};
    routes.lfts = balance_jobs(task, work == JobWork::Brief ? brief_effort : unhurried).lfts;
    return routes;
}

std::optional<BalancedJobs> improve_job_routes(const JobGround& ground, const Lfts& installed,
                                               const PlacedJobs* draft) {
    if (std::ranges::none_of(ground.traffic.jobs, &Job::spans_switches)) return std::nullopt;
    JobLayers layers(ground);
    auto& [steps, base, traffic] = layers;
    std::vector<std::uint32_t> all;
    std::vector<std::uint32_t> drafted;
    for (std::uint32_t job = 0; job < traffic.size(); ++job) {
        if (!traffic.is_routed(job)) continue;
        all.push_back(job);
        if (draft != nullptr && draft->ids.contains(traffic[job].job().id)) drafted.push_back(job);
    }
    std::optional<Lfts> first;
    if (draft != nullptr) first = with_columns_of(traffic, drafted, installed, draft->lfts);
    Groundwork groundwork{steps.paths(), ground.groundwork.twins};
    BalancedJobs better = balance_jobs({traffic, steps, base, installed, all,
                                        twins_for(ground, groundwork), first ? &*first : nullptr},
                                       first ? quick_effort : leisurely_effort);
    if (better.gain < least_gain_of_an_improvement) return std::nullopt;
    return better;
}

}  // namespace ibweave
