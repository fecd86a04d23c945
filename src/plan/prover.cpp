#include "plan/prover.hpp"

#include <algorithm>

#include "drain/sick_routes.hpp"
#include "lids/host_order.hpp"
#include "plan/groups/tree_review.hpp"
#include "plan/job_layer.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

namespace {

/// Both ends of one cable from each switch to its parent.
MulticastTree whole_multicast_tree(const Fabric& fabric, std::span<const SwitchIndex> parents) {
    MulticastTree tree;
    for (SwitchIndex at = 0; at < parents.size(); ++at) {
        if (parents[at] == no_index) continue;
        const Link& up = *std::ranges::find(fabric.links_of(at), parents[at], &Link::peer_switch);
        tree.insert(tree.end(), {{at, up.port}, {up.peer_switch, up.peer_port}});
    }
    std::ranges::sort(tree);
    return tree;
}

/// No engine can give a port its LIDs, and one such port must not stop all the others.
std::optional<Fault> take_out_missing_lids(Faults& faults) {
    const auto amiss = std::ranges::find(faults, FaultKind::MissingLid, &Fault::kind);
    if (amiss == faults.end()) return std::nullopt;
    Fault fault = std::move(*amiss);
    faults.erase(amiss);
    return fault;
}

/// The turns of the tree that all groups have to lie in are claimed now, so that no group's tree
/// can later stand in its way.
Faults claim_shared_tree(const Fabric& fabric, std::span<const SwitchIndex> parents, Proof& proof) {
    TreeProof shared =
        verify_tree(proof, first_multicast_lid, whole_multicast_tree(fabric, parents));
    proof.dependencies.add(shared.turns);
    return std::move(shared.faults);
}

Unproven take_apart(const Prover& prover, UnicastRouting routing) {
    const UnicastState* state = prover.is_a_repair ? prover.start.state : nullptr;
    const Request& request = prover.scene.request;
    routing.path_selection =
        keep_host_order(request.fabric, request.lids.lmc(), std::move(routing.path_selection),
                        state != nullptr ? state->host_order : std::nullopt, request.workers);
    std::optional<LftSnapshot> home = std::exchange(routing.home, std::nullopt);
    return {.own = std::make_shared<const UnicastRouting>(std::move(routing)),
            .home = std::move(home)};
}

/// No route is promised to the hosts of sick switches, so only loops are looked for.
SharedRouting beside_the_sick(const Scene& scene, const UnicastRouting& extended) {
    const Fabric& fabric = *scene.fabric;
    for (const Transit transit : {Transit::WhereNeeded, Transit::None}) {
        UnicastRouting fitted = fit_to_the_sick(scene.usable, *scene.read, extended, transit);
        TransitionGraph graph(fabric, std::vector(fabric.link_count(), true), fitted.vls,
                              fitted.vls);
        graph.add_unicast(scene.lids, fitted.lfts, fitted.lfts, scene.request.workers,
                          scene.read->sick);
        if (graph.safety() != TransitionSafety::Unsafe)
            return std::make_shared<const UnicastRouting>(std::move(fitted));
    }
    throw std::logic_error("its routes could loop with those of a switch that does not answer");
}

/// Adds the third layer. `revision` comes as that of the second, and leaves as that of the third.
Faults add_excluded_parts(const Scene& scene, const Prover::Shortcut& shortcut,
                          std::optional<Revision>& revision, Candidate& candidate) {
    const Workers& workers = scene.request.workers;
    if (const Preparation* prepared = shortcut.prepared) {
        const ProvenLfts& earlier = prepared->sweep->lfts();
        const Extension extension{earlier.usable->lfts, earlier.whole->lfts};
        candidate.whole = scene.usable.extend(candidate.usable, &extension);
        revision.emplace(prepared->of_whole.value().revision(candidate.whole->lfts,
                                                             shortcut.loss.whole, workers));
    } else {
        candidate.whole = scene.usable.extend(candidate.usable);
    }
    Faults faults = verify_lfts(*scene.fabric, scene.lids, candidate.whole->lfts,
                                candidate.whole->vls, workers, revision ? &*revision : nullptr)
                        .faults;
    take_out_missing_lids(faults);
    return faults;
}

/// Completes a candidate that has its three layers and their proof.
void find_the_way(const Scene& scene, const Start& start, const Revision* revision,
                  Candidate& candidate) {
    const Request& request = scene.request;
    const LidMap& lids = scene.usable.whole_lids();
    if (scene.read) candidate.whole = beside_the_sick(scene, *candidate.whole);
    if (start.installed)
        candidate.update =
            start.installed->update_to(lids, *candidate.whole, revision, request.workers);
    if (start.delta.usable.any())
        candidate.trees_displaced =
            count_displaced(request.fabric, *candidate.own, start.trees, scene.settings.keep_trees);
}

}  // namespace

SharedRouting with_lfts(const UnicastRouting& routing, Lfts lfts) {
    return std::make_shared<const UnicastRouting>(
        UnicastRouting{.lfts = std::move(lfts),
                       .rank = routing.rank,
                       .path_selection = routing.path_selection,
                       .vls = routing.vls,
                       .multicast_parent = routing.multicast_parent});
}

Start::Start(const UsableFabric& usable, const UnicastState* earlier,
             const StoredTrees& earlier_trees, const ReadTables* read)
    : state(earlier), trees(earlier_trees), delta(state, usable) {
    if (state != nullptr || read != nullptr) installed.emplace(usable.whole(), state, trees, read);
}

Start::Start(const UsableFabric& usable, const Preparation& prepared,
             const StoredTrees& earlier_trees, const CableLoss& loss)
    : state(prepared.sweep->state().get()),
      trees(earlier_trees),
      delta(prepared.delta.after_losing(loss.usable)),
      installed(std::in_place, usable.whole(), state, trees, nullptr,
                SnapshotView(prepared.in_switches, usable.whole(), loss.whole)) {}

std::optional<Candidate> Prover::prove(const Engine& engine, const std::string& name,
                                       const std::function<Unproven()>& build,
                                       const Shortcut& shortcut) const {
    const Request& request = scene.request;
    return unless_it_fails(name, [&](Faults& faults) {
        Unproven layers = build();
        if (!layers.usable) add_job_layer(*this, engine, layers);
        const SharedRouting& own = layers.own;
        const SharedRouting& usable = layers.usable;

        Stopwatch stopwatch;
        std::optional<Revision> revision;
        if (shortcut.prepared != nullptr)
            revision.emplace(shortcut.prepared->of_usable.revision(
                usable->lfts, shortcut.loss.usable, request.workers));
        Candidate candidate{{own, usable, usable,
                             verify_lfts(request.fabric, request.lids, usable->lfts, usable->vls,
                                         request.workers, revision ? &*revision : nullptr),
                             std::move(layers.jobs), &engine},
                            std::move(layers.home)};
        candidate.is_forced = is_forced();
        candidate.ports_without_lids = take_out_missing_lids(candidate.proof.faults);
        faults = candidate.proof.faults;
        if (faults.empty() && !own->multicast_parent.empty())
            faults = claim_shared_tree(request.fabric, own->multicast_parent, candidate.proof);
        if (faults.empty() && !scene.usable.is_whole())
            faults = add_excluded_parts(scene, shortcut, revision, candidate);
        if (faults.empty()) find_the_way(scene, start, revision ? &*revision : nullptr, candidate);
        remarks.verify_seconds += stopwatch.lap();
        return candidate;
    });
}

std::optional<Candidate> Prover::prove_repair(const Engine& engine,
                                              const Repairs::Repair& build) const {
    return prove(engine, "a repair", [&] { return take_apart(*this, build()); }, {});
}

std::optional<Candidate> Prover::route_by(const Engine& engine) const {
    return prove(engine, fmt::format("engine {}", engine.name()),
                 [&] { return take_apart(*this, engine.route(scene.request)); }, {});
}

std::uint64_t Prover::disturbance(Candidate& candidate) const {
    if (!candidate.update) return 0;
    using Need = InstalledTables::Need;
    Stopwatch stopwatch;
    start.installed->plan(*candidate.update, scene.usable.whole_lids(), *candidate.whole,
                          is_forced() ? Need::Speed : Need::Delivery, scene.request.workers,
                          algorithms.plan_stages);
    remarks.verify_seconds += stopwatch.lap();
    const StageFigures total = total_of(figures_of(candidate.update->stages));
    if (!scene.settings.keep_trees || is_forced()) return total.blanked;
    return total.blanked + std::max<std::uint64_t>(total.trees_cut, candidate.trees_displaced);
}

}  // namespace ibweave
