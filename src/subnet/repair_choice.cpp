#include "subnet/repair_choice.hpp"

#include "metrics/quality.hpp"

namespace ibweave {

namespace {

/// For a transition that cannot loop, the busiest link may be this much busier.
constexpr double load_worth_a_safe_transition = 1.04;

// To use new cables, a transition that is unsafe anyway may change this many times the entries, for
// this much balance.
constexpr unsigned most_widening = 8;
constexpr double gain_worth_more_unsafe_entries = 1.12;

bool is_unsafe(const Candidate& candidate) {
    return candidate.update->transition.safety == TransitionSafety::Unsafe;
}

/// The one that is clearly better balanced, or else safer to write, or else smaller. Displaced
/// multicast trees count first for safety, as they have to move between cables that are active.
bool is_better(const Candidate& one, const Candidate& other) {
    const auto cost = [](const Candidate& some, const Candidate& rival) {
        return std::tuple(some.routing.load.peak > clearly_more * rival.routing.load.peak,
                          some.trees_displaced, is_unsafe(some), entries_changed(some));
    };
    return cost(one, other) < cost(other, one);
}

}  // namespace

std::optional<Candidate> RepairChoice::choose(const Engine& engine,
                                              std::optional<Candidate> best) const {
    if (best && !is_unsafe(*best) && !is_lopsided(*best)) return best;
    const std::optional<Repairs> repairs = engine.repairs(request, state);
    if (!repairs) return best;
    if (!best) keep_the_better(repairs->thorough, best);

    const CablingChange from_plan = SnapshotView(state.planned(), request.fabric).change();
    // LFTs that stayed away from the plan now would have no later cause to return to it.
    if (best && !from_plan.any()) return best;
    if (best && !from_plan.better() && is_lopsided(*best)) keep_the_better(repairs->further, best);
    if (!best || is_unsafe(*best)) {
        std::optional<Candidate> cautious = prove(repairs->cautious);
        if (cautious && (!best || (!is_unsafe(*cautious) &&
                                   cautious->routing.load.peak <=
                                       load_worth_a_safe_transition * best->routing.load.peak)))
            best = std::move(cautious);
    }
    if (best && from_plan.better() && !repairs->further.empty())
        use_new_cables(repairs->further, *best);
    return best;
}

/// Whether the peak load is well above what the plan leads one to expect.
bool RepairChoice::is_lopsided(const Candidate& candidate) const {
    const PeakLoad planned = state.planned_load;
    const PeakLoad load = candidate.routing.load;
    return planned.peak > 0 &&
           load.peak > clearly_more * load.floor * std::max(1.0, planned.peak / planned.floor);
}

void RepairChoice::keep_the_better(std::span<const Repairs::Repair> repairs,
                                   std::optional<Candidate>& best) const {
    for (const Repairs::Repair& repair : repairs) {
        std::optional<Candidate> other = prove(repair);
        if (other && (!best || is_better(*other, *best))) best = std::move(other);
    }
}

/// The plan says nothing of how good LFTs can be with cables that it never knew, so a fresh routing
/// is the goal, and the last repair tried. Nothing forces these moves. So they may not make a safe
/// transition unsafe, and may widen an unsafe one only so far, and for a large gain.
void RepairChoice::use_new_cables(std::span<const Repairs::Repair> repairs, Candidate& best) const {
    std::optional<Candidate> fresh = route_afresh();
    if (!fresh) return;
    const Quality goal = measure_quality(request, fresh->routing.lfts);
    const std::uint64_t most_unsafe_entries = most_widening * entries_changed(best);
    Quality reached = measure_quality(request, best.routing.lfts);
    const auto consider = [&](Candidate other) {
        const Quality offered = measure_quality(request, other.routing.lfts);
        const bool is_worth_the_risk = is_unsafe(best) &&
                                       entries_changed(other) <= most_unsafe_entries &&
                                       !reached.is_within(gain_worth_more_unsafe_entries, offered);
        if (offered.merit() <= reached.merit() || (is_unsafe(other) && !is_worth_the_risk)) return;
        best = std::move(other);
        reached = offered;
    };
    for (const Repairs::Repair& repair : repairs) {
        if (reached.is_within(slightly_more, goal)) return;
        if (auto other = prove(repair)) consider(std::move(*other));
    }
    if (!reached.is_within(slightly_more, goal) && fresh->routing.vls.count == 1 &&
        !fresh->routing.plan)
        consider(std::move(*fresh));
}

}  // namespace ibweave
