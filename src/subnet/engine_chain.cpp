#include "subnet/engine_chain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "metrics/quality.hpp"
#include "multicast/hanging_tree.hpp"
#include "subnet/attempt.hpp"
#include "subnet/repair_choice.hpp"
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

}  // namespace

bool Preparation::suits(const Request& request) {
    lost = baseline.links_lost(request.fabric, request.lids).value_or(std::vector<LinkIndex>());
    return !lost.empty() && repair.suits(request.topology, lost);
}

EngineChain::EngineChain(const Request& request, const Settings& settings, const Engines& engines,
                         Log log, const Start& start)
    : request_(request),
      engines_(engines_to_try(settings.engine, engines)),
      is_automatic_(settings.engine == auto_engine),
      skips_unsuited_(is_automatic_ || settings.replace_unsuited_engine),
      keeps_trees_(settings.keep_trees),
      log_(std::move(log)),
      state_(start.state),
      service_(start.service),
      preparation_(start.preparation),
      traffic_(start.traffic),
      last_(start.last) {
    const Fabric& whole = service_ != nullptr ? service_->whole() : request.fabric;
    if (state_ != nullptr || start.held != nullptr) installed_.emplace(whole, state_, start.held);
    if (state_ == nullptr) return;
    const auto change_in = [&](const Fabric& fabric) {
        return service_ != nullptr || state_->whole
                   ? SnapshotView(state_->installed, fabric).change()
                   : installed_->recabling();
    };
    const auto change = change_in(request.fabric);
    is_recabled_ = change.any();
    has_new_capacity_ = change.added || change.faster || change.slower;
    has_lost_cables_ = (service_ != nullptr ? change_in(whole) : change).removed;
}

template <typename Attempt>
std::optional<std::invoke_result_t<Attempt, Faults&>> EngineChain::unless_it_fails(
    const std::string& name, Attempt attempt) {
    try {
        if (auto result = keep_if_sound(attempt, objection_)) return result;
    } catch (const RoutingError& unsuited) {
        if (!skips_unsuited_) throw;
        objection_ = unsuited.what();
    }
    log_(Notice::EnginePassedOver, fmt::format("{} is passed over: {}", name, objection_));
    return std::nullopt;
}

Candidate EngineChain::repair() {
    is_forced_ = has_lost_cables_;
    keeps_jobs_ = true;
    if (std::optional<Candidate> same = reuse_last()) return std::move(*same);
    Candidate best = first_sound(true);
    if (const std::uint64_t disturbance = plan_stages(best); disturbance > 0 && !is_forced_)
        stay_with_engine(best, disturbance);
    return announce(std::move(best));
}

std::optional<Candidate> EngineChain::reuse_last() {
    if (last_ == nullptr) return std::nullopt;
    engine_ = last_->engine;
    known_paths_ = last_->paths_for_jobs;
    std::optional<Candidate> same = prove(
        "the last routing", [&] { return last_->routing; }, preparation_);
    preparation_ = nullptr;
    if (!same) return same;
    same->engine = last_->engine;
    same->reason = last_->reason;
    same->repaired = true;
    return same;
}

void EngineChain::stay_with_engine(Candidate& best, std::uint64_t disturbance) {
    const auto maker = std::ranges::find_if(
        engines_, [&](const Engine* engine) { return engine->has_made(*state_); });
    if (maker == engines_.end() || *maker == best.engine) return;
    const auto judge = [&](Faults&) { return (*maker)->suitability(request_, state_).suits; };
    if (!unless_it_fails("a repair", judge).value_or(false)) return;
    std::optional<Candidate> kept = try_repair_by(**maker);
    if (!kept || plan_stages(*kept) > 0) return;
    kept->engine = *maker;
    kept->disturbance_avoided = disturbance;
    kept->reason =
        fmt::format("engine {} could take over only by blanking entries", best.engine->name());
    best = std::move(*kept);
}

std::uint64_t EngineChain::plan_stages(Candidate& candidate) {
    if (!candidate.update) return 0;
    using Need = InstalledTables::Need;
    Stopwatch stopwatch;
    installed_->plan(*candidate.update, all_lids(), candidate.for_switches(),
                     is_forced_ ? Need::Speed : Need::Delivery, request_.workers);
    verify_seconds_ += stopwatch.lap();
    const StageFigures total = total_of(figures_of(candidate.update->stages));
    return total.blanked + (keeps_trees_ ? total.trees_cut : 0);
}

Candidate EngineChain::rebalance() {
    Candidate fresh = first_sound(false);
    Candidate repaired = first_sound(true);
    const Quality offered = measure_quality(request_, fresh.routing.lfts);
    const Quality kept = measure_quality(request_, repaired.routing.lfts);
    if (!repaired.repaired || !offered.is_worse_than(kept)) return announce(std::move(fresh));
    log_(Notice::RebalanceDeclined,
         fmt::format("the unicast tables are not rebalanced, as fresh ones would be worse: a load "
                     "of {:.0f} on the busiest link against {:.0f}, and a bandwidth of {:.3f} "
                     "against {:.3f}",
                     offered.peak_load, kept.peak_load, offered.bandwidth, kept.bandwidth));
    return announce(std::move(repaired));
}

Candidate EngineChain::first_sound(bool may_repair) {
    const RoutingState* state = may_repair ? state_ : nullptr;
    std::vector<std::string> reasons;
    for (const Engine* engine : engines_) {
        if (is_automatic_) {
            const auto judge = [&](Faults&) { return engine->suitability(request_, state); };
            const auto verdict = unless_it_fails(fmt::format("engine {}", engine->name()), judge);
            if (verdict && !verdict->reason.empty()) reasons.push_back(verdict->reason);
            if (!verdict || !verdict->suits) continue;
        }
        std::optional<Candidate> candidate;
        if (state != nullptr) candidate = try_repair_by(*engine);
        if (!candidate) candidate = route_by(*engine);
        if (!candidate) {
            reasons = {fmt::format("engine {} was passed over", engine->name())};
            continue;
        }
        candidate->engine = engine;
        candidate->reason =
            reasons.empty() ? "it was asked for" : fmt::format("{}", fmt::join(reasons, "; "));
        return std::move(*candidate);
    }
    if (objection_ == out_of_memory) throw RoutingError("no engine gave tables: out of memory");
    throw RoutingError("no engine gave tables that the verifier accepts");
}

/// No other engine can keep LFTs in dimension order, so leaving it rewrites most entries.
Candidate EngineChain::announce(Candidate chosen) const {
    if (state_ != nullptr && dor_engine().has_made(*state_) && !chosen.engine->has_made(*state_))
        log_(Notice::EngineTakesOver,
             fmt::format("engine {} takes over: {}", chosen.engine->name(), chosen.reason));
    return chosen;
}

std::optional<Candidate> EngineChain::route_by(const Engine& engine) {
    engine_ = &engine;
    return prove(fmt::format("engine {}", engine.name()), [&] { return engine.route(request_); });
}

std::optional<Candidate> EngineChain::try_repair_by(const Engine& engine) {
    return unless_it_fails("a repair", [&](Faults&) { return repair_by(engine); })
        .value_or(std::nullopt);
}

std::optional<Candidate> EngineChain::repair_by(const Engine& engine) {
    engine_ = &engine;
    std::optional<Candidate> best;
    if (preparation_ != nullptr && preparation_->engine == &engine) {
        log_(Notice::Information, "only cables are lost, and their repair was prepared");
        const auto run = [&] {
            return std::move(preparation_->repair).run(request_, preparation_->lost);
        };
        best = prove("a prepared repair", run, preparation_);
    }
    const RepairChoice choice{
        request_, *state_, [&](const Repairs::Repair& repair) { return prove("a repair", repair); },
        [&] { return route_by(engine); },
        [&](Candidate& candidate) { return plan_stages(candidate); }};
    best = choice.choose(engine, std::move(best));
    if (!best) return best;
    best->repaired = !best->routing.embedding || engine.has_made(*state_);
    if (is_forced_) best->disturbance_avoided = 0;
    return best;
}

std::optional<Candidate> EngineChain::prove(const std::string& name, const Repairs::Repair& build,
                                            const Preparation* basis) {
    const auto attempt = [&](Faults& faults) {
        UnicastRouting routing = build();
        std::shared_ptr<const UpDownPaths> paths = std::exchange(known_paths_, nullptr);
        std::optional<UnicastRouting> with_jobs = move_for_jobs(routing, paths);
        const UnicastRouting& served = with_jobs ? *with_jobs : routing;
        Stopwatch stopwatch;
        std::unique_ptr<const Revision> revision;
        if (basis != nullptr)
            revision = std::make_unique<const Revision>(
                basis->baseline.revision(served.lfts, basis->lost, request_.workers));
        Proof proof = verify(served, revision.get());
        faults = proof.faults;
        Candidate candidate{.routing = std::move(routing),
                            .proof = std::move(proof),
                            .with_jobs = std::move(with_jobs),
                            .paths_for_jobs = std::move(paths)};
        if (service_ != nullptr && faults.empty()) faults = extend(candidate);
        if (installed_ && faults.empty()) {
            candidate.update = installed_->update_to(all_lids(), candidate.for_switches(),
                                                     revision.get(), request_.workers);
            candidate.trees_displaced = count_displaced_trees(candidate.routing);
        }
        verify_seconds_ += stopwatch.lap();
        return candidate;
    };
    return unless_it_fails(name, attempt);
}

Proof EngineChain::verify(const UnicastRouting& routing, const Revision* revision) {
    Proof proof = verify_lfts(request_.fabric, request_.lids, routing.lfts, routing.vls,
                              request_.workers, revision);
    Faults& faults = proof.faults;
    const bool is_first = !std::exchange(has_verified_, true);
    // No engine can give a port its LIDs, and one such port must not stop all the others.
    if (const auto amiss = std::ranges::find(faults, FaultKind::MissingLid, &Fault::kind);
        amiss != faults.end()) {
        if (is_first)
            log_(Notice::PortsUnreachable,
                 fmt::format("ports that cannot be reached: {}; {}", amiss->count, amiss->example));
        faults.erase(amiss);
    }
    // Its turns are claimed now, so that no group's tree can later stand in its way.
    if (faults.empty() && !routing.multicast_parent.empty()) {
        const TreeProof shared =
            verify_tree(proof, first_multicast_lid,
                        whole_multicast_tree(request_.fabric, routing.multicast_parent));
        faults = shared.faults;
        proof.dependencies.add(shared.turns);
    }
    return proof;
}

/// Jobs that are new to the state may have their routes all the same, from an SM that has failed.
std::optional<UnicastRouting> EngineChain::move_for_jobs(
    const UnicastRouting& routing, std::shared_ptr<const UpDownPaths>& paths) {
    if (traffic_ == nullptr || !traffic_->matters() || !engine_->traits().follows_jobs)
        return std::nullopt;
    const std::set<JobId> none;
    std::optional<Lfts> served;
    std::optional<PlacedJobs> placed;
    if (installed_ && (keeps_jobs_ || state_ == nullptr)) {
        const Lfts& all = installed_->lfts(request_.workers);
        placed.emplace(
            PlacedJobs{service_ != nullptr ? served.emplace(service_->restrict(all)) : all,
                       state_ != nullptr && engine_->has_made(*state_) ? state_->jobs : none,
                       has_new_capacity_});
    }
    LegalSteps steps(request_, routing, paths);
    paths = steps.paths();
    return UnicastRouting{.lfts = route_known_traffic(request_, steps, routing.lfts, *traffic_,
                                                      placed ? &*placed : nullptr),
                          .rank = routing.rank,
                          .path_selection = routing.path_selection,
                          .vls = routing.vls,
                          .multicast_parent = routing.multicast_parent};
}

Faults EngineChain::extend(Candidate& candidate) const {
    const UnicastRouting& all =
        candidate.extended.emplace(service_->extend(candidate.in_service()));
    Faults faults =
        verify_lfts(service_->whole(), all_lids(), all.lfts, all.vls, request_.workers).faults;
    std::erase_if(faults, [](const Fault& fault) { return fault.kind == FaultKind::MissingLid; });
    return faults;
}

std::size_t EngineChain::count_displaced_trees(const UnicastRouting& routing) const {
    if (!recabled()) return 0;
    return std::ranges::count_if(state_->trees, [&](const auto& stored) {
        return turns_from_down_to_up(request_.fabric, routing.rank,
                                     tree_on(request_.fabric, stored.second.home));
    });
}

}  // namespace ibweave
