#include "plan/job_layer.hpp"

namespace ibweave {

namespace {

JobWork work_for_new_jobs(const Prover& prover) {
    if (!prover.scene.is_awaited) return JobWork::Thorough;
    return prover.start.delta.has_lost_cables ? JobWork::None : JobWork::Brief;
}

JobRoutes route_over(const Prover& prover, const Engine& engine, const Unproven& layers) {
    const auto& [scene, algorithms, start, remarks, is_a_repair] = prover;
    const JobGround ground{scene.request, *layers.own, scene.traffic,
                           scene.steering_by(*layers.own), layers.jobs.groundwork};
    const JobWork work = work_for_new_jobs(prover);
    if (const auto& ready = scene.ready_job_routes; ready && ready->own == layers.own) {
        const PlacedJobs placed{ready->lfts, ready->ids};
        return route_known_traffic(ground, &placed, work);
    }
    if (layers.installed != nullptr) {
        const PlacedJobs placed{layers.installed->usable->lfts, layers.installed->jobs.ids};
        return route_known_traffic(ground, &placed, work);
    }
    if (!start.installed || (!is_a_repair && start.state != nullptr))
        return route_known_traffic(ground, nullptr, work);
    const Lfts& all = start.installed->lfts(scene.request.workers);
    const std::optional<Lfts> restricted = scene.usable.restrict(all);
    const std::set<JobId> none;
    const PlacedJobs placed{
        restricted ? *restricted : all,
        start.state != nullptr && engine.has_made(*start.state) ? start.state->jobs : none,
        start.delta.usable, start.installed->were_read()};
    return route_known_traffic(ground, &placed, work);
}

}  // namespace

void add_job_layer(const Prover& prover, const Engine& engine, Unproven& layers) {
    if (prover.scene.traffic.matters() && engine.traits().follows_jobs) {
        auto [lfts, record] = route_over(prover, engine, layers);
        layers.usable = with_lfts(*layers.own, std::move(lfts));
        layers.jobs = std::move(record);
        return;
    }
    layers.usable = layers.own;
    for (const Job& job : prover.scene.traffic.jobs)
        record_job(job, nullptr, true, layers.jobs.ids);
}

std::shared_ptr<const ReadyJobRoutes> find_job_routes(const Sweep& sweep, const Workers& workers,
                                                      const ReadyJobRoutes* draft) {
    const Scene& scene = sweep.scene();
    const ProvenLfts& lfts = sweep.lfts();
    if (lfts.usable == lfts.own) return nullptr;
    Request request = scene.request;
    request.workers = workers;
    const JobGround ground{request, *lfts.own, scene.traffic, sweep.steering(),
                           lfts.jobs.groundwork};
    if (lfts.jobs.are_some_left) {
        const PlacedJobs placed{lfts.usable->lfts, lfts.jobs.ids};
        JobRoutes first = route_known_traffic(ground, &placed, JobWork::Quick);
        return std::make_shared<const ReadyJobRoutes>(
            ReadyJobRoutes{lfts.own, std::move(first.lfts), std::move(first.record.ids)});
    }
    std::optional<PlacedJobs> drafted;
    if (draft != nullptr && draft->own == lfts.own)
        drafted.emplace(PlacedJobs{draft->lfts, draft->ids});
    std::optional<BalancedJobs> better =
        improve_job_routes(ground, lfts.usable->lfts, drafted ? &*drafted : nullptr);
    if (!better) return nullptr;
    return std::make_shared<const ReadyJobRoutes>(
        ReadyJobRoutes{lfts.own, std::move(better->lfts), lfts.jobs.ids, better->gain});
}

}  // namespace ibweave
