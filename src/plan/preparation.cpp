#include "plan/preparation.hpp"

namespace ibweave {

std::shared_ptr<const Preparation> prepare_for_faults(std::shared_ptr<const Sweep> sweep) {
    const Scene& scene = sweep->scene();
    const Request& request = scene.request;
    const ProvenLfts& lfts = sweep->lfts();
    if (scene.read) return nullptr;
    const UnicastState& state = *sweep->state();
    auto repair = lfts.engine->prepare_repair(request, *lfts.own, state);
    if (!repair) return nullptr;
    Preparation prepared{
        .sweep = std::move(sweep),
        .delta = {&state, scene.usable},
        .in_switches = {state.in_switches(), *scene.fabric},
        .repair = std::move(repair),
        .of_usable = {request.fabric, request.lids, lfts.usable->lfts, request.workers}};
    if (lfts.usable != lfts.own && scene.traffic.storage.empty())
        prepared.jobs.emplace(request, scene.traffic.jobs, prepared.sweep->steering(),
                              lfts.own->lfts, lfts.usable->lfts);
    if (lfts.whole != lfts.usable)
        prepared.of_whole.emplace(*scene.fabric, scene.lids, lfts.whole->lfts, request.workers);
    return std::make_shared<const Preparation>(std::move(prepared));
}

}  // namespace ibweave
