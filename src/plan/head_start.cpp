#include "plan/head_start.hpp"

#include "fabric/differences.hpp"

namespace ibweave {

namespace {

bool are_routed_alike(const Request& one, const Request& other) {
    return one.lids == other.lids && differences(one.fabric, other.fabric).empty() &&
           std::ranges::equal(one.fabric.switches(), other.fabric.switches(), {}, &Switch::guid,
                              &Switch::guid);
}

}  // namespace

HeadStart head_start_for(const Past& past, const Scene& scene,
                         std::unique_ptr<Preparation> prepared) {
    if (!past.sweep) return {};
    const Request& request = scene.request;
    const bool applies = prepared && prepared->sweep == past.sweep && past.read == nullptr &&
                         scene.usable.is_whole();
    if (scene.settings.jobs && are_routed_alike(past.sweep->scene().request, request))
        return {&past.sweep->lfts(), applies ? std::move(prepared) : nullptr};
    if (!applies) return {};
    auto lost = prepared->baseline.links_lost(request.fabric, request.lids);
    if (!lost || lost->empty() || !prepared->repair.suits(request.topology, *lost)) return {};
    return {nullptr, std::move(prepared), std::move(*lost)};
}

std::optional<Candidate> run_prepared_repair(const Prover& prover, const Engine& engine,
                                             HeadStart& head_start) {
    if (head_start.lost.empty() || head_start.preparation->sweep->lfts().engine != &engine)
        return std::nullopt;
    const HeadStart own = std::exchange(head_start, {});
    Preparation& prepared = *own.preparation;
    prover.remarks.log(Notice::Information, "only cables are lost, and their repair was prepared");
    return prover.prove(engine, "a prepared repair",
                        [&] { return prepared.repair.run(prover.scene.request, own.lost).routing; },
                        {&prepared.baseline, own.lost});
}

std::optional<Candidate> prove_last_again(const Prover& prover, const HeadStart& head_start) {
    const ProvenLfts& last = *head_start.last;
    const Preparation* prepared = head_start.preparation.get();
    std::optional<Candidate> same = prover.prove(
        *last.engine, "the last routing", [&] { return *last.own; },
        {prepared != nullptr ? &prepared->baseline : nullptr, {}, last.paths_for_jobs});
    if (same) same->reason = last.reason;
    return same;
}

}  // namespace ibweave
