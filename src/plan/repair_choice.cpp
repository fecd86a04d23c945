#include "plan/repair_choice.hpp"

#include "metrics/quality.hpp"
#include "plan/new_cables.hpp"
#include "plan/waypoints.hpp"

namespace ibweave {

namespace {

/// For a transition that needs no stages, the busiest link may be this much busier.
constexpr double load_worth_a_safe_transition = 1.04;

bool is_unsafe(const Candidate& candidate) {
    return candidate.update->transition.at_once == TransitionSafety::Unsafe &&
           !candidate.update->has_quick_stages;
}

bool is_clearly_busier(const Candidate& one, const Candidate& other) {
    return one.own->load.peak > clearly_more * other.own->load.peak;
}

/// The one that is clearly better balanced, or else safer to write, or else smaller. Displaced
/// multicast trees count first for safety, as their members miss packets while they move.
bool is_better(const Candidate& one, const Candidate& other) {
    const auto cost = [](const Candidate& some, const Candidate& rival) {
        return std::tuple(is_clearly_busier(some, rival), some.trees_displaced, is_unsafe(some),
                          some.entries_changed());
    };
    return cost(one, other) < cost(other, one);
}

struct RepairChoice {
    std::optional<Candidate> choose(std::optional<Candidate> best) const;
    bool is_lopsided(const UnicastRouting& routing) const;
    void keep_the_better(std::span<const Repairs::Repair> repairs,
                         std::optional<Candidate>& best) const;
    void avoid_blanking(const Repairs& repairs, std::optional<Candidate>& best) const;
    void prefer_a_safe_transition(const Repairs::Repair& repair,
                                  std::optional<Candidate>& best) const;
    void even_out(std::span<const Repairs::Repair> repairs, Candidate& best) const;

    auto build(const Repairs::Repair& repair) const {
        return prover.unless_it_fails("a repair", [&](Faults&) { return repair(); });
    }
    auto prove(UnicastRouting&& routing) const {
        return prover.prove_repair(engine, [&] { return std::move(routing); });
    }
    auto prove(const Repairs::Repair& repair) const { return prover.prove_repair(engine, repair); }
    std::uint64_t disturbance(Candidate& candidate) const { return prover.disturbance(candidate); }

    const Prover& prover;
    const Engine& engine;
    const FreshRouter& route_fresh;
    const Request& request = prover.scene.request;
    const UnicastState& state = *prover.start.state;
};

std::optional<Candidate> RepairChoice::choose(std::optional<Candidate> best) const {
    if (best && !is_unsafe(*best) && !is_lopsided(*best->own)) return best;
    const std::optional<Repairs> repairs = engine.repairs(request, state);
    if (!repairs) return best;
    if (!best) keep_the_better(repairs->thorough, best);
    if (best && disturbance(*best) > 0) avoid_blanking(*repairs, best);
    // Such an engine has weighed its loads itself, and its home is wherever a fresh routing leads.
    if (best && engine.traits().has_fixed_routes) return best;

    const CablingChange from_home = prover.start.delta.from_home;
    // LFTs that stayed away from home now would have no later cause to return.
    if (best && !from_home.any()) return best;
    if (best && !from_home.better() && is_lopsided(*best->own)) even_out(repairs->further, *best);
    if (!best || is_unsafe(*best)) prefer_a_safe_transition(repairs->cautious, best);
    if (best && from_home.better() && !repairs->further.empty()) {
        if (std::optional<Candidate> fresh = route_fresh())
            use_new_cables(prover, repairs->further, std::move(*fresh), *best);
    }
    return best;
}

void RepairChoice::prefer_a_safe_transition(const Repairs::Repair& repair,
                                            std::optional<Candidate>& best) const {
    std::optional<Candidate> cautious = prove(repair);
    if (cautious && (!best || (!is_unsafe(*cautious) &&
                               cautious->own->load.peak <=
                                   load_worth_a_safe_transition * best->own->load.peak &&
                               disturbance(*cautious) == 0))) {
        if (best) cautious->disturbance_avoided = best->disturbance_avoided;
        best = std::move(cautious);
    }
}

void RepairChoice::avoid_blanking(const Repairs& repairs, std::optional<Candidate>& best) const {
    if (!prover.start.delta.from_home.any() && disturbance_with_waypoints(prover, *best) == 0)
        return;
    const std::uint64_t avoided = disturbance(*best);
    keep_the_better(repairs.in_place, best);
    if (disturbance(*best) > 0) keep_the_better(std::array{repairs.cautious}, best);
    if (disturbance(*best) > 0 && repairs.with_lateral_links) {
        std::optional<Candidate> wider = prove(repairs.with_lateral_links);
        if (wider && disturbance(*wider) == 0) best = std::move(wider);
    }
    if (disturbance(*best) == 0) best->disturbance_avoided = avoided;
}

/// Whether the peak load is well above what the home routes lead one to expect.
bool RepairChoice::is_lopsided(const UnicastRouting& routing) const {
    const PeakLoad home = state.home_load;
    if (!home.is_known()) return false;
    // With fewer hosts, there are both fewer sources and fewer destinations.
    const double share = std::min(1.0, routing.load.floor / home.floor);
    return routing.load.peak >
           clearly_more * std::max(routing.load.floor, share * share * home.peak);
}

/// The first that leaves nothing to wish for, or else the best of those that blank no entry. If all
/// do, the best balanced, or else the one that blanks the fewest.
void RepairChoice::keep_the_better(std::span<const Repairs::Repair> repairs,
                                   std::optional<Candidate>& best) const {
    std::vector<Candidate> rivals;
    if (best) rivals.push_back(std::move(*best));
    std::vector<UnicastRouting> lopsided;
    for (const Repairs::Repair& repair : repairs) {
        std::optional<UnicastRouting> routing = build(repair);
        if (!routing) continue;
        if (is_lopsided(*routing)) {
            lopsided.push_back(std::move(*routing));
        } else if ((best = prove(std::move(*routing)))) {
            if (best->trees_displaced == 0 && disturbance(*best) == 0) return;
            rivals.push_back(std::move(*best));
        }
    }
    for (UnicastRouting& routing : lopsided) {
        if (auto other = prove(std::move(routing))) rivals.push_back(std::move(*other));
    }
    best.reset();
    for (std::uint64_t avoided = 0; !rivals.empty();) {
        const auto next = std::ranges::min_element(rivals, is_better);
        const std::uint64_t disturbed = disturbance(*next);
        if (disturbed == 0)
            next->disturbance_avoided = std::max(next->disturbance_avoided, avoided);
        if (!best || disturbed == 0 ||
            (disturbed < disturbance(*best) && !is_clearly_busier(*next, *best)))
            best = std::move(*next);
        if (disturbed == 0) return;
        avoided = disturbance(*best);
        rivals.erase(next);
    }
}

/// Nothing forces these moves, so they may not blank an entry. Only a clear gain is worth a tree.
void RepairChoice::even_out(std::span<const Repairs::Repair> repairs, Candidate& best) const {
    for (const Repairs::Repair& repair : repairs) {
        std::optional<UnicastRouting> routing = build(repair);
        if (!routing || slightly_more * routing->load.peak >= best.own->load.peak) continue;
        std::optional<Candidate> other = prove(std::move(*routing));
        if (other &&
            (other->trees_displaced <= best.trees_displaced || is_clearly_busier(best, *other)) &&
            disturbance_with_waypoints(prover, *other) <= disturbance(best))
            best = std::move(*other);
    }
}

}  // namespace

std::optional<Candidate> choose_repair(const Prover& prover, const Engine& engine,
                                       std::optional<Candidate> prepared,
                                       const FreshRouter& route_fresh) {
    return RepairChoice{prover, engine, route_fresh}.choose(std::move(prepared));
}

}  // namespace ibweave
