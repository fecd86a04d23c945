#include "subnet/succession.hpp"
#include "multicast/hanging_tree.hpp"
#include "subnet/readiness.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ibweave {

namespace {

/// For a mix that cannot loop, the busiest link may be this much busier.
constexpr double strain_worth_a_safe_mix = 1.04;

// To use new cables, a mix that is unsafe anyway may grow this many times, for this much balance.
constexpr unsigned most_widening = 8;
constexpr double gain_worth_a_wider_mix = 1.12;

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

bool is_unsafe(const Successor& successor) {
    return successor.safety == MixSafety::Unsafe;
}

/// The one that is clearly better balanced, or else safer to write, or else smaller. Displaced
/// multicast trees count first for safety, as they have to move between cables that are active.
bool is_better(const Successor& one, const Successor& other) {
    const auto cost = [](const Successor& some, const Successor& rival) {
        return std::tuple(some.routing.strain.peak > clearly_more * rival.routing.strain.peak,
                          some.trees_displaced, is_unsafe(some), some.rewrites.entries);
    };
    return cost(one, other) < cost(other, one);
}

}  // namespace

Succession::Succession(const Ground& ground) : ground_(ground) {
    if (ground.memory == nullptr) return;
    installed_.emplace(ground.memory->installed, ground.fabric);
    lanes_before_ = lanes_on(ground.fabric, ground.memory->lanes);
}

std::vector<bool> Succession::old_links() const {
    return installed_ ? installed_->known_links() : std::vector<bool>(ground_.fabric.link_count());
}

Successor Succession::choose(std::span<const UnicastMethod> methods, bool afresh) {
    return adopt(first_sound(methods, afresh));
}

Successor Succession::rebalance(std::span<const UnicastMethod> methods) {
    Successor fresh = first_sound(methods, true);
    Successor repaired = first_sound(methods, false);
    const Quality offered = quality_of(fresh.routing);
    const Quality kept = quality_of(repaired.routing);
    if (!repaired.repaired || !offered.is_worse_than(kept)) return adopt(std::move(fresh));
    ground_.log(
        Severity::Warning,
        fmt::format("the unicast tables are not rebalanced, as fresh ones would be worse: a load "
                    "of {:.0f} on the busiest link against {:.0f}, and a bandwidth of {:.3f} "
                    "against {:.3f}",
                    offered.peak_load, kept.peak_load, offered.bandwidth, kept.bandwidth));
    return adopt(std::move(repaired));
}

Successor Succession::adopt(Successor successor) {
    warn_of_takeover(successor);
    if (checks_ > 1) check(successor.routing);
    return successor;
}

Successor Succession::first_sound(std::span<const UnicastMethod> methods, bool afresh) {
    std::vector<std::string> reasons;
    for (const UnicastMethod& method : methods) {
        if (method.judge) {
            const auto [suits, reason] = method.judge(task(), afresh ? nullptr : ground_.memory);
            if (!reason.empty()) reasons.push_back(reason);
            if (!suits) continue;
        }
        std::optional<Successor> successor = afresh ? std::nullopt : repair(method);
        if (!successor) successor = route_afresh(method);
        if (!successor) {
            reasons = {fmt::format("engine {} was passed over", to_string(method.engine))};
            continue;
        }
        successor->engine = method.engine;
        successor->reason =
            reasons.empty() ? "it was asked for" : fmt::format("{}", fmt::join(reasons, "; "));
        return std::move(*successor);
    }
    throw RoutingError("no engine gave tables that the verifier accepts");
}

void Succession::warn_of_takeover(const Successor& successor) const {
    const bool was_in_order =
        ground_.memory != nullptr && ground_.memory->engine == to_string(Engine::DimensionOrder);
    if (was_in_order && successor.engine != Engine::DimensionOrder)
        ground_.log(Severity::Warning, fmt::format("engine {} takes over: {}",
                                                   to_string(successor.engine), successor.reason));
}

Faults Succession::check(const UnicastRouting& routing, const std::optional<Revision>& revision) {
    Faults faults =
        revision ? ground_.verifier.check_revision(ground_.lids, routing.tables, *revision)
                 : ground_.verifier.check_unicast(ground_.lids, routing.tables, routing.lanes);
    const bool first = ++checks_ == 1;
    // No engine can mend a port's LIDs, and one such port must not stop all the others.
    if (const auto amiss = std::ranges::find(faults, FaultKind::MissingLid, &Fault::kind);
        amiss != faults.end()) {
        if (first)
            ground_.log(Severity::Error, fmt::format("ports that cannot be reached: {}; {}",
                                                     amiss->count, amiss->example));
        faults.erase(amiss);
    }
    // Its turns are claimed now, so that no group's tree can later stand in its way.
    if (faults.empty() && !routing.multicast_parent.empty())
        return ground_.verifier.check_masks(
            first_multicast_lid, whole_multicast_tree(ground_.fabric, routing.multicast_parent));
    return faults;
}

std::optional<Successor> Succession::prove(const std::string& name, const UnicastMethod& method,
                                           const Repairs::Repair& build, const Readiness* basis) {
    std::optional<Revision> revision;
    const auto find_faults = [&](const UnicastRouting& result) {
        if (basis != nullptr)
            revision.emplace(basis->precedent.revision(result.tables, basis->lost, workers()));
        return check(result, revision);
    };
    std::string objection;
    std::optional<UnicastRouting> routing;
    try {
        routing = build_and_prove(build, find_faults, ground_.timings, objection);
    } catch (const RoutingError& unsuited) {
        if (!ground_.settings.replace_unsuited_engine && !method.judge) throw;
        objection = unsuited.what();
    }
    if (!routing) {
        ground_.log(Severity::Error, fmt::format("{} is passed over: {}", name, objection));
        return std::nullopt;
    }
    Successor successor{std::move(*routing)};
    if (installed_) compare_with_installed(successor, revision);
    return successor;
}

void Succession::compare_with_installed(Successor& successor,
                                        const std::optional<Revision>& revision) {
    Stopwatch stopwatch;
    const Fabric& fabric = ground_.fabric;
    const UnicastTables& after = successor.routing.tables;
    Mix& mix = successor.mix.emplace(fabric, old_links(), lanes_before_, successor.routing.lanes);
    if (revision) {
        successor.rewrites = count_rewrites(fabric, *revision, after);
        mix.add_revision(*revision, after);
    } else {
        if (!before_) before_ = installed_->tables(workers());
        successor.rewrites = count_rewrites(fabric, *before_, after);
        mix.add_unicast(ground_.lids, *before_, after, workers());
    }
    for (const auto& [lid, tree] : ground_.memory->trees) {
        mix.add_tree(tree_on(fabric, tree.installed), {}, tree.service_level);
        if (recabled() &&
            turns_from_down_to_up(fabric, successor.routing.rank, tree_on(fabric, tree.home)))
            ++successor.trees_displaced;
    }
    successor.safety = mix.safety();
    count_changed_levels(successor);
    ground_.timings.verify += stopwatch.lap();
}

void Succession::count_changed_levels(Successor& successor) const {
    const Lanes& lanes = successor.routing.lanes;
    if (lanes_before_.count == 1 && lanes.count == 1) return;
    for (SwitchIndex one = 0; one < ground_.fabric.switch_count(); ++one) {
        for (SwitchIndex other = 0; other < one && installed_->row_of(one) != no_index; ++other) {
            if (installed_->row_of(other) != no_index &&
                lanes_before_.level(one, other) != lanes.level(one, other))
                ++successor.levels_changed;
        }
    }
}

std::optional<Successor> Succession::route_afresh(const UnicastMethod& method) {
    return prove(fmt::format("engine {}", to_string(method.engine)), method,
                 [&] { return method.route(task()); });
}

Quality Succession::quality_of(const UnicastRouting& routing) const {
    return measure_quality(ground_.fabric, ground_.lids, routing.tables,
                           ground_.settings.ignore_speeds, workers());
}

std::optional<Successor> Succession::repair(const UnicastMethod& method) {
    std::optional<Successor> best;
    if (Readiness* ready = ground_.readiness; ready != nullptr && ready->engine == method.engine) {
        ground_.log(Severity::Information, "only cables are lost, and their repair was prepared");
        const auto run = [&] { return std::move(*ready->repair).run(ground_.fabric, ready->lost); };
        best = prove("a prepared repair", method, run, ready);
    }
    if (!best || is_unsafe(*best) || is_lopsided(*best))
        best = repair_from_memory(method, std::move(best));
    if (best)
        best->repaired =
            !best->routing.embedding || ground_.memory->engine == to_string(method.engine);
    return best;
}

/// Whether the strain is well above what the plan leads one to expect.
bool Succession::is_lopsided(const Successor& successor) const {
    const Strain planned = ground_.memory->planned_strain;
    const Strain strain = successor.routing.strain;
    return planned.peak > 0 &&
           strain.peak > clearly_more * strain.floor * std::max(1.0, planned.peak / planned.floor);
}

/// `best` is the prepared repair, if there is one. It stands for the thorough ones.
std::optional<Successor> Succession::repair_from_memory(const UnicastMethod& method,
                                                        std::optional<Successor> best) {
    auto repairs = method.repairs && ground_.memory != nullptr
                       ? method.repairs(task(), *ground_.memory)
                       : std::nullopt;
    if (!repairs) return best;
    if (!best) keep_the_better(method, repairs->thorough, best);
    const CablingChange from_plan = Overlay(ground_.memory->planned(), ground_.fabric).change();
    // Tables that stayed away from the plan now would have no later cause to return to it.
    if (best && !from_plan.any()) return best;
    if (best && !from_plan.better() && is_lopsided(*best))
        keep_the_better(method, repairs->further, best);
    if (!best || is_unsafe(*best)) {
        std::optional<Successor> cautious = prove("a repair", method, repairs->cautious);
        if (cautious && (!best || (!is_unsafe(*cautious) &&
                                   cautious->routing.strain.peak <=
                                       strain_worth_a_safe_mix * best->routing.strain.peak)))
            best = std::move(cautious);
    }
    if (best && from_plan.better() && !repairs->further.empty())
        use_new_cables(method, repairs->further, *best);
    return best;
}

void Succession::keep_the_better(const UnicastMethod& method,
                                 std::span<const Repairs::Repair> repairs,
                                 std::optional<Successor>& best) {
    for (const Repairs::Repair& repair : repairs) {
        std::optional<Successor> other = prove("a repair", method, repair);
        if (other && (!best || is_better(*other, *best))) best = std::move(other);
    }
}

/// The plan says nothing of how good tables can be with cables that it never knew, so a fresh
/// routing is the goal, and the last repair tried. Nothing forces these moves. So they may not make
/// a safe mix unsafe, and may widen an unsafe one only so far, and for a large gain.
void Succession::use_new_cables(const UnicastMethod& method,
                                std::span<const Repairs::Repair> repairs, Successor& best) {
    std::optional<Successor> fresh = route_afresh(method);
    if (!fresh) return;
    const Quality goal = quality_of(fresh->routing);
    const std::uint64_t most_unsafe_entries = most_widening * best.rewrites.entries;
    Quality reached = quality_of(best.routing);
    const auto consider = [&](Successor other) {
        const Quality offered = quality_of(other.routing);
        const bool is_worth_the_risk = is_unsafe(best) &&
                                       other.rewrites.entries <= most_unsafe_entries &&
                                       !reached.is_within(gain_worth_a_wider_mix, offered);
        if (offered.merit() <= reached.merit() || (is_unsafe(other) && !is_worth_the_risk)) return;
        best = std::move(other);
        reached = offered;
    };
    for (const Repairs::Repair& repair : repairs) {
        if (reached.is_within(slightly_more, goal)) return;
        if (auto other = prove("a repair", method, repair)) consider(std::move(*other));
    }
    if (!reached.is_within(slightly_more, goal) && fresh->routing.lanes.count == 1 &&
        !fresh->routing.plan)
        consider(std::move(*fresh));
}

}  // namespace ibweave
