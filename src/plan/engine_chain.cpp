#include "plan/engine_chain.hpp"

#include <fmt/ranges.h>
#include <algorithm>

#include "fabric/link_slowness.hpp"
#include "metrics/lower_bound.hpp"
#include "metrics/quality.hpp"
#include "plan/new_cables.hpp"
#include "plan/repair_choice.hpp"
#include "plan/waypoints.hpp"

namespace ibweave {

namespace {

/// Of a grid's switches, while only faults have taken some.
constexpr double least_share_present = 0.9;

/// To leave dimension order rewrites most entries, which only this much less load is worth.
constexpr double gain_due_over_detours = 1.35;

Engines engines_of(const Prover& prover) {
    return engines_to_try(prover.scene.settings.engine, prover.algorithms.engines);
}

/// Whether so many switches of a known grid are absent that they must be switched off.
bool awaits_its_grid(const Prover& prover, const UnicastState& state) {
    return state.grid && prover.scene.request.fabric.switch_count() <
                             least_share_present * static_cast<double>(state.grid->places.size());
}

void mark_as_repair(const Prover& prover, Candidate& candidate) {
    const Start& start = prover.start;
    const Engine& engine = *candidate.engine;
    const bool is_fixed = engine.traits().has_fixed_routes;
    candidate.repaired = !is_fixed || engine.has_made(*start.state);
    // Cables that the home routes never knew are given routes, which are home from now on.
    candidate.keeps_home = !is_fixed && !start.delta.from_home.better();
    candidate.has_grown = has_grown(prover);
}

/// With a `head_start`, each engine may try a repair first.
std::optional<Candidate> first_sound(const Prover& prover, std::span<const Engine* const> engines,
                                     HeadStart* head_start, std::vector<std::string> reasons = {});

/// The result has its stages. A fabric that has grown may have come to suit another engine.
std::optional<Candidate> repair_by(const Prover& prover, const Engine& engine,
                                   HeadStart& head_start) {
    const auto route_fresh = [&] {
        return has_grown(prover) && !awaits_its_grid(prover, *prover.start.state)
                   ? first_sound(prover, engines_of(prover), nullptr)
                   : prover.route_by(engine);
    };
    const auto attempt = [&](Faults&) {
        std::optional<Candidate> best = choose_repair(
            prover, engine, run_prepared_repair(prover, engine, head_start), route_fresh);
        if (!best) return best;
        prover.disturbance(*best);
        mark_as_repair(prover, *best);
        if (prover.is_forced()) best->disturbance_avoided = 0;
        return best;
    };
    return prover.unless_it_fails("a repair", attempt).value_or(std::nullopt);
}

/// Routes on one VL are safe whichever SLs their paths get, which keeps the way back to dimension
/// order open. Fixed routes would take what is left for another grid, and forget the whole.
std::optional<Candidate> stand_in(const Prover& prover, const Engine& engine) {
    if (engine.traits().has_fixed_routes)
        return prover.scene.settings.engine == auto_engine ? std::nullopt : prover.route_by(engine);
    Request request = prover.scene.request;
    request.vls = 1;
    return prover.prove_repair(engine, [&] { return engine.route(request); });
}

/// Fixed routes for what is left of a fabric would take the place of the home routes for all of it.
bool would_lose_the_home_routes(const Start& start, const Engine& engine) {
    return engine.traits().has_fixed_routes && !engine.has_made(*start.state) &&
           !start.state->grid && start.state->home && !start.delta.from_home.better();
}

/// Whether `auto` would choose it. The state is null in a fresh routing.
bool is_suitable(const Prover& prover, const Engine& engine, const UnicastState* state,
                 std::vector<std::string>& reasons) {
    if (state != nullptr && would_lose_the_home_routes(prover.start, engine)) return false;
    const auto verdict = prover.unless_it_fails(
        fmt::format("engine {}", engine.name()),
        [&](Faults&) { return engine.suitability(prover.scene.request, state); });
    if (verdict && !verdict->reason.empty()) reasons.push_back(verdict->reason);
    return verdict && verdict->suits;
}

std::optional<Candidate> repair_or_route(const Prover& prover, const Engine& engine,
                                         HeadStart& head_start) {
    if (std::optional<Candidate> repaired = repair_by(prover, engine, head_start)) return repaired;
    return awaits_its_grid(prover, *prover.start.state) ? stand_in(prover, engine)
                                                        : prover.route_by(engine);
}

std::optional<Candidate> first_sound(const Prover& prover, std::span<const Engine* const> engines,
                                     HeadStart* head_start, std::vector<std::string> reasons) {
    const UnicastState* state = head_start != nullptr ? prover.start.state : nullptr;
    for (const Engine* engine : engines) {
        if (prover.scene.settings.engine == auto_engine &&
            !is_suitable(prover, *engine, state, reasons))
            continue;
        std::optional<Candidate> candidate = state != nullptr
                                                 ? repair_or_route(prover, *engine, *head_start)
                                                 : prover.route_by(*engine);
        if (candidate) {
            if (candidate->engine == engine)
                candidate->reason = reasons.empty() ? "it was asked for"
                                                    : fmt::format("{}", fmt::join(reasons, "; "));
            return candidate;
        }
        reasons = {fmt::format("engine {} was passed over", engine->name())};
    }
    return std::nullopt;
}

Candidate first_of_all(const Prover& prover, HeadStart* head_start) {
    if (auto found = first_sound(prover, engines_of(prover), head_start)) return std::move(*found);
    throw RoutingError(prover.remarks.objection == out_of_memory
                           ? "no engine gave tables: out of memory"
                           : "no engine gave tables that the verifier accepts");
}

std::optional<Candidate> reuse_last(const Prover& prover, const HeadStart& head_start) {
    std::optional<Candidate> same = prove_last_again(prover, head_start);
    if (same) mark_as_repair(prover, *same);
    return same;
}

/// The repair by the engine that made the installed LFTs, if it blanks no entry.
std::optional<Candidate> stay_with_engine(const Prover& prover, const Engine& successor) {
    const UnicastState* state = prover.start.state;
    const Engines engines = engines_of(prover);
    const auto maker = std::ranges::find(engines, state->engine, &Engine::name);
    if (maker == engines.end() || *maker == &successor) return std::nullopt;
    const auto judge = [&](Faults&) {
        return (*maker)->suitability(prover.scene.request, state).suits;
    };
    if (!prover.unless_it_fails("a repair", judge).value_or(false)) return std::nullopt;
    HeadStart none;
    std::optional<Candidate> kept = repair_by(prover, **maker, none);
    if (!kept || prover.disturbance(*kept) > 0) return std::nullopt;
    kept->reason =
        fmt::format("engine {} could take over only by blanking entries", successor.name());
    return kept;
}

/// The general engine's LFTs, if damage has left little of the balance of the `detours`, and if
/// they can be reached without a loss.
std::optional<Candidate> instead_of_detours(const Prover& prover, const Candidate& detours) {
    const Request& request = prover.scene.request;
    const PeakLoad load = detours.own->load;
    const double goal = load.peak / gain_due_over_detours;
    if (prover.scene.settings.engine != auto_engine || detours.engine != &dor_engine() ||
        !load.is_known() || !prover.start.delta.usable.any() ||
        least_peak_load(request, link_slowness(request.fabric, request.ignore_speeds), goal) >=
            goal)
        return std::nullopt;
    std::optional<Candidate> other = stand_in(prover, general_engine());
    if (!other || other->own->load.peak >= goal) return std::nullopt;
    const auto disturbance = prover.unless_it_fails("engine general", [&](Faults&) {
        return disturbance_with_waypoints(prover, *other, &detours);
    });
    if (disturbance != 0U) return std::nullopt;
    other->reason = "detours in dimension order would load the busiest link far more";
    return other;
}

}  // namespace

Candidate route_afresh(const Prover& prover) {
    return first_of_all(prover, nullptr);
}

Candidate repair(const Prover& prover, HeadStart head_start) {
    if (head_start.last != nullptr) {
        if (auto same = reuse_last(prover, head_start))
            return with_stages(prover, std::move(*same));
    }
    Candidate best = with_stages(prover, first_of_all(prover, &head_start));
    if (std::optional<Candidate> other = instead_of_detours(prover, best)) return std::move(*other);
    if (prover.is_forced() || best.engine->has_made(*prover.start.state)) return best;
    const std::uint64_t disturbance = disturbance_with_waypoints(prover, best);
    if (disturbance == 0) return best;
    std::optional<Candidate> kept = stay_with_engine(prover, *best.engine);
    if (!kept) return best;
    kept->disturbance_avoided = disturbance;
    return std::move(*kept);
}

Candidate rebalance(const Prover& prover) {
    HeadStart none;
    Candidate fresh = route_afresh(prover);
    Candidate repaired = first_of_all(prover, &none);
    const Quality offered = measure_quality(prover.scene.request, fresh.own->lfts);
    const Quality kept = measure_quality(prover.scene.request, repaired.own->lfts);
    if (!repaired.repaired || !offered.is_worse_than(kept)) return fresh;
    prover.remarks.log(
        Notice::RebalanceDeclined,
        fmt::format("the unicast tables are not rebalanced, as fresh ones would be worse: a load "
                    "of {:.0f} on the busiest link against {:.0f}, and a bandwidth of {:.3f} "
                    "against {:.3f}",
                    offered.peak_load, kept.peak_load, offered.bandwidth, kept.bandwidth));
    return repaired;
}

Candidate with_stages(const Prover& prover, Candidate candidate) {
    const std::string name = fmt::format("engine {}", candidate.engine->name());
    if (prover.unless_it_fails(name, [&](Faults&) { return prover.disturbance(candidate); }))
        return candidate;
    const Engines engines = engines_of(prover);
    std::optional<Candidate> next =
        first_sound(prover, {std::ranges::find(engines, candidate.engine) + 1, engines.end()},
                    nullptr, {name + " was passed over"});
    if (!next) throw NoSafeWay("no engine gave tables that proven stages lead to");
    return with_stages(prover, std::move(*next));
}

}  // namespace ibweave
