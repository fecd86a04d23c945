#include "subnet/succession.hpp"

#include <algorithm>

namespace ibweave {

namespace {

/// For a mix that cannot loop, the busiest link may be this much busier.
constexpr double strain_worth_a_safe_mix = 1.04;

/// A fresh routing is clearly better if the repaired busiest link has this many times its strain.
constexpr double clearly_worse = 1.2;

bool is_unsafe(const Successor& successor) {
    return successor.safety == MixSafety::Unsafe;
}

/// The one that is clearly better balanced, or else safer to write, or else smaller.
bool is_better(const Successor& one, const Successor& other) {
    const auto cost = [](const Successor& some, const Successor& rival) {
        return std::tuple(some.routing.strain.peak > clearly_worse * rival.routing.strain.peak,
                          is_unsafe(some), some.rewrites.entries);
    };
    return cost(one, other) < cost(other, one);
}

}  // namespace

Succession::Succession(const Ground& ground) : ground_(ground) {
    if (ground.memory != nullptr)
        before_ = installed_.emplace(ground.memory->installed, ground.fabric).tables();
}

std::vector<bool> Succession::old_links() const {
    return installed_ ? installed_->known_links() : std::vector<bool>(ground_.fabric.link_count());
}

Successor Succession::choose(std::span<const UnicastMethod> methods, bool afresh) {
    for (const UnicastMethod& method : methods) {
        std::optional<Successor> successor = afresh ? std::nullopt : repair(method);
        if (!successor) successor = route_afresh(method);
        if (!successor) continue;
        successor->engine = method.engine;
        if (checks_ > 1) check(successor->routing);
        return std::move(*successor);
    }
    throw RoutingError("no engine gave tables that the verifier accepts");
}

Faults Succession::check(const UnicastRouting& routing) {
    Faults faults = ground_.verifier.check_unicast(ground_.lids, routing.tables);
    const bool first = ++checks_ == 1;
    // No engine can mend a port's LIDs, and one such port must not stop all the others.
    if (const auto amiss = std::ranges::find(faults, FaultKind::MissingLid, &Fault::kind);
        amiss != faults.end()) {
        if (first)
            ground_.log(Severity::Error, fmt::format("ports that cannot be reached: {}; {}",
                                                     amiss->count, amiss->example));
        faults.erase(amiss);
    }
    return faults;
}

std::optional<Successor> Succession::prove(const std::string& name, const Repairs::Repair& method) {
    std::string objection;
    std::optional<UnicastRouting> routing;
    try {
        routing = build_and_prove(
            method, [&](const UnicastRouting& result) { return check(result); }, ground_.timings,
            objection);
    } catch (const RoutingError& unsuited) {
        if (!ground_.settings.replace_unsuited_engine) throw;
        objection = unsuited.what();
    }
    if (!routing) {
        ground_.log(Severity::Error, fmt::format("{} is passed over: {}", name, objection));
        return std::nullopt;
    }
    Successor successor{std::move(*routing)};
    if (!before_) return successor;

    Stopwatch stopwatch;
    successor.rewrites = count_rewrites(ground_.fabric, *before_, successor.routing.tables);
    successor.mix.emplace(ground_.fabric, old_links());
    successor.mix->add_unicast(*before_, successor.routing.tables,
                               Workers(ground_.settings.threads));
    for (const auto& [lid, tree] : ground_.memory->trees)
        successor.mix->add_tree(tree_on(ground_.fabric, tree.installed), {});
    successor.safety = successor.mix->safety();
    ground_.timings.verify += stopwatch.lap();
    return successor;
}

std::optional<Successor> Succession::route_afresh(const UnicastMethod& method) {
    return prove(fmt::format("engine {}", to_string(method.engine)),
                 [&] { return method.route(ground_.fabric, ground_.lids); });
}

std::optional<Successor> Succession::repair(const UnicastMethod& method) {
    // The last resort's tables are not worth keeping.
    if (!method.repairs || ground_.memory == nullptr ||
        ground_.memory->engine == to_string(Engine::Plain))
        return std::nullopt;
    const Repairs repairs = method.repairs(ground_.fabric, ground_.lids, *ground_.memory);
    std::optional<Successor> best;
    for (const Repairs::Repair& thorough : repairs.thorough) {
        std::optional<Successor> other = prove("a repair", thorough);
        if (other && (!best || is_better(*other, *best))) best = std::move(other);
    }
    if (!best || is_unsafe(*best)) {
        std::optional<Successor> cautious = prove("a repair", repairs.cautious);
        if (cautious && (!best || (!is_unsafe(*cautious) &&
                                   cautious->routing.strain.peak <=
                                       strain_worth_a_safe_mix * best->routing.strain.peak)))
            best = std::move(cautious);
    }
    if (!best) return std::nullopt;
    best->repaired = true;
    if (recabled() || best->rewrites.entries > 0) advise_on_balance(method, best->routing.strain);
    return best;
}

/// A fresh routing is tried only if the strain is well above what the plan leads one to expect.
void Succession::advise_on_balance(const UnicastMethod& method, Strain strain) {
    const Strain planned = ground_.memory->planned_strain;
    if (planned.peak == 0 ||
        strain.peak <= clearly_worse * strain.floor * std::max(1.0, planned.peak / planned.floor))
        return;
    const double fresh = method.route(ground_.fabric, ground_.lids).strain.peak;
    if (strain.peak <= clearly_worse * fresh) return;
    ground_.log(Severity::Warning,
                fmt::format("a rebalance would lower the load on the busiest link from {:.0f} to "
                            "{:.0f}, and change most entries",
                            strain.peak, fresh));
}

}  // namespace ibweave
