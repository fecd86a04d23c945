#include "subnet/subnet.hpp"

#include <algorithm>
#include <array>

namespace ibweave {

namespace {

/// Adds the time until it goes out of scope to a total.
class Charge {
public:
    explicit Charge(Timings& timings) : timings_(timings) {}
    Charge(const Charge&) = delete;
    Charge& operator=(const Charge&) = delete;
    ~Charge() { timings_.total += stopwatch_.lap(); }

private:
    Timings& timings_;
    Stopwatch stopwatch_;
};

}  // namespace

struct Subnet::State {
    State(Fabric swept, LidMap addresses, Workers workers)
        : fabric(std::move(swept)), lids(std::move(addresses)), verifier(fabric, workers) {}

    Fabric fabric;
    LidMap lids;
    Verifier verifier;
    Engine engine{};
    std::optional<UnicastRouting> unicast;
    Forest::PlantedTrees inherited;  ///< Until the forest is made, which waits for the first group.
    std::optional<Forest> forest;
    Timings timings;
};

Subnet::Subnet(const Settings& settings, Log log, Methods methods)
    : settings_(settings), log_(std::move(log)), methods_(std::move(methods)) {}

Subnet::Subnet(const Settings& settings, Log log)
    : Subnet(settings, std::move(log), standard_methods(settings)) {}

Subnet::~Subnet() = default;

void Subnet::sweep(Fabric fabric, LidMap lids) {
    auto state =
        std::make_unique<State>(std::move(fabric), std::move(lids), Workers(settings_.threads));
    const Charge charge(state->timings);
    if (const auto old = std::move(state_)) {
        state->inherited = transplant(old->forest ? old->forest->planted() : old->inherited,
                                      old->fabric, state->fabric);
    }
    const auto check = [&](const UnicastRouting& routing) {
        Faults faults = state->verifier.check_unicast(state->lids, routing.tables);
        // No engine can mend a port's LIDs, and one such port must not stop all the others.
        if (const auto lids_amiss = std::ranges::find(faults, FaultKind::MissingLid, &Fault::kind);
            lids_amiss != faults.end()) {
            log_(Severity::Error, fmt::format("ports that cannot be reached: {}; {}",
                                              lids_amiss->count, lids_amiss->example));
            faults.erase(lids_amiss);
        }
        return faults;
    };
    for (const UnicastMethod& method : methods_.unicast) {
        std::string objection;
        try {
            state->unicast =
                build_and_prove([&] { return method.route(state->fabric, state->lids); }, check,
                                state->timings, objection);
        } catch (const RoutingError& unsuited) {
            if (!settings_.replace_unsuited_engine) throw;
            objection = unsuited.what();
        }
        if (state->unicast) {
            state->engine = method.engine;
            state_ = std::move(state);
            return;
        }
        log_(Severity::Error,
             fmt::format("engine {} is passed over: {}", to_string(method.engine), objection));
    }
    throw RoutingError("no engine gave tables that the verifier accepts");
}

Forest& Subnet::forest() {
    State& state = *state_;
    if (!state.forest) {
        const Forest::Ground ground{state.fabric,       *state.unicast, state.verifier, settings_,
                                    methods_.multicast, log_,           state.timings};
        state.forest.emplace(ground, std::move(state.inherited));
    }
    return *state.forest;
}

const MulticastTree& Subnet::route_group(const Group& group) {
    const Charge charge(state_->timings);
    return forest().update(group);
}

void Subnet::drop_groups(const std::function<bool(Lid)>& is_gone) {
    std::vector<Lid> gone;
    for (const auto& [lid, planted] : forest().planted()) {
        if (is_gone(lid)) gone.push_back(lid);
    }
    for (const Lid lid : gone) forest().drop(lid);
}

std::vector<RoutedGroup> Subnet::route_groups(std::span<const Group> groups, TableLimit limit) {
    const Charge charge(state_->timings);
    return plant_groups(forest(), groups, limit);
}

void Subnet::rebalance(std::span<const Group> groups) {
    const Charge charge(state_->timings);
    std::vector<MulticastTree> trees = forest().plan_together(groups);
    for (std::size_t index = 0; index < groups.size(); ++index) {
        forest().plant(groups[index].lid, std::move(trees[index]), std::array{&groups[index]});
    }
}

const Fabric& Subnet::fabric() const {
    return state_->fabric;
}

const LidMap& Subnet::lids() const {
    return state_->lids;
}

const UnicastRouting& Subnet::unicast() const {
    return *state_->unicast;
}

MulticastTables Subnet::multicast() const {
    MulticastTables tables;
    if (!state_->forest) return tables;
    for (const auto& [lid, planted] : state_->forest->planted()) {
        if (planted.proven) tables.emplace(lid, planted.tree);
    }
    return tables;
}

Engine Subnet::engine() const {
    return state_->engine;
}

Timings Subnet::timings() const {
    return state_->timings;
}

}  // namespace ibweave
