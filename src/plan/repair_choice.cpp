#include "plan/repair_choice.hpp"

#include "metrics/quality.hpp"

namespace ibweave {

namespace {

/// For a transition that needs no stages, the busiest link may be this much busier.
constexpr double load_worth_a_safe_transition = 1.04;

bool is_unsafe(const Candidate& candidate) {
    return candidate.update->transition.at_once == TransitionSafety::Unsafe;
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
    bool is_lopsided(const Candidate& candidate) const;
    void keep_the_better(std::span<const Repairs::Repair> repairs,
                         std::optional<Candidate>& best) const;
    void avoid_blanking(const Repairs& repairs, std::optional<Candidate>& best) const;
    void use_new_cables(std::span<const Repairs::Repair> repairs, Candidate& best) const;

    auto prove(const Repairs::Repair& repair) const { return prover.prove_repair(engine, repair); }
    std::uint64_t disturbance(Candidate& candidate) const { return prover.disturbance(candidate); }

    const Prover& prover;
    const Engine& engine;
    const Request& request = prover.scene.request;
    const UnicastState& state = *prover.start.state;
};

std::optional<Candidate> RepairChoice::choose(std::optional<Candidate> best) const {
    if (best && !is_unsafe(*best) && !is_lopsided(*best)) return best;
    const std::optional<Repairs> repairs = engine.repairs(request, state);
    if (!repairs) return best;
    if (!best) keep_the_better(repairs->thorough, best);
    if (best && disturbance(*best) > 0) avoid_blanking(*repairs, best);

    const CablingChange from_home = prover.start.delta.from_home;
    // LFTs that stayed away from home now would have no later cause to return.
    if (best && !from_home.any()) return best;
    if (best && !from_home.better() && is_lopsided(*best)) keep_the_better(repairs->further, best);
    if (!best || is_unsafe(*best)) {
        std::optional<Candidate> cautious = prove(repairs->cautious);
        if (cautious && (!best || (!is_unsafe(*cautious) &&
                                   cautious->own->load.peak <=
                                       load_worth_a_safe_transition * best->own->load.peak &&
                                   disturbance(*cautious) == 0))) {
            if (best) cautious->disturbance_avoided = best->disturbance_avoided;
            best = std::move(cautious);
        }
    }
    if (best && from_home.better() && !repairs->further.empty())
        use_new_cables(repairs->further, *best);
    return best;
}

void RepairChoice::avoid_blanking(const Repairs& repairs, std::optional<Candidate>& best) const {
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
bool RepairChoice::is_lopsided(const Candidate& candidate) const {
    const PeakLoad home = state.home_load;
    const PeakLoad load = candidate.own->load;
    return home.is_known() &&
           load.peak > clearly_more * load.floor * std::max(1.0, home.peak / home.floor);
}

/// The best of those that blank no entry. If all do, the best balanced, or else the one that blanks
/// the fewest.
void RepairChoice::keep_the_better(std::span<const Repairs::Repair> repairs,
                                   std::optional<Candidate>& best) const {
    std::vector<Candidate> rivals;
    if (best) rivals.push_back(std::move(*best));
    for (const Repairs::Repair& repair : repairs) {
        if (std::optional<Candidate> other = prove(repair)) rivals.push_back(std::move(*other));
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

/// The home routes say nothing of how good LFTs can be with cables that they never knew, so a fresh
/// routing is the goal, and the last repair tried. Nothing forces these moves. So they may not
/// blank an entry.
void RepairChoice::use_new_cables(std::span<const Repairs::Repair> repairs, Candidate& best) const {
    std::optional<Candidate> fresh = prover.route_by(engine);
    if (!fresh) return;
    const Quality goal = measure_quality(request, fresh->own->lfts);
    Quality reached = measure_quality(request, best.own->lfts);
    const auto consider = [&](Candidate other) {
        const Quality offered = measure_quality(request, other.own->lfts);
        if (offered.merit() <= reached.merit() || disturbance(other) > 0) return;
        best = std::move(other);
        reached = offered;
    };
    for (const Repairs::Repair& repair : repairs) {
        if (reached.is_within(slightly_more, goal)) return;
        if (auto other = prove(repair)) consider(std::move(*other));
    }
    if (!reached.is_within(slightly_more, goal) && fresh->own->vls.count == 1 && !fresh->home)
        consider(std::move(*fresh));
}

}  // namespace

std::optional<Candidate> choose_repair(const Prover& prover, const Engine& engine,
                                       std::optional<Candidate> prepared) {
    return RepairChoice{prover, engine}.choose(std::move(prepared));
}

}  // namespace ibweave
