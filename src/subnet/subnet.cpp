#include "subnet/subnet.hpp"

#include <fmt/core.h>

#include <optional>

#include "multicast/tree_planner.hpp"
#include "support/errors.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

namespace {

/// Runs `build` and then `check` on its result. Returns the result only if it is sound, and
/// otherwise says why not in `objection`. A method that throws has failed like any other.
template <typename Build, typename Check>
auto build_and_prove(Build build, Check check, Timings& timings, std::string& objection)
    -> std::optional<decltype(build())> {
    try {
        Stopwatch stopwatch;
        auto result = build();
        timings.route += stopwatch.lap();
        const Faults faults = check(result);
        timings.verify += stopwatch.lap();
        if (faults.empty()) return result;
        objection = fmt::format("the verifier found {}: {}", to_string(faults.front().kind),
                                faults.front().example);
    } catch (const RoutingError&) {
        throw;
    } catch (const std::exception& error) {
        objection = fmt::format("it stopped with an error: {}", error.what());
    }
    return std::nullopt;
}

std::string group_name(const Group& group) {
    const std::string lid = fmt::format("{:#06x}", number(group.lid));
    return group.name.empty() ? lid : fmt::format("{} ({})", quote(group.name), lid);
}

}  // namespace

struct Subnet::State {
    State(Fabric swept, LidMap addresses, Workers workers)
        : fabric(std::move(swept)), lids(std::move(addresses)), verifier(fabric, workers) {}

    Fabric fabric;
    LidMap lids;
    Verifier verifier;
    Engine engine{};
    std::optional<UnicastRouting> unicast;
    std::optional<TreePlanner> planner;  ///< Made for the first group.
    MulticastTables multicast;
    Timings timings;
};

Subnet::Subnet(const Settings& settings, Log log, Methods methods)
    : settings_(settings), log_(std::move(log)), methods_(std::move(methods)) {}

Subnet::Subnet(const Settings& settings, Log log)
    : Subnet(settings, std::move(log), standard_methods(settings)) {}

Subnet::~Subnet() = default;

void Subnet::sweep(Fabric fabric, LidMap lids) {
    state_.reset();
    auto state =
        std::make_unique<State>(std::move(fabric), std::move(lids), Workers(settings_.threads));
    const auto check = [&](const UnicastRouting& routing) {
        return state->verifier.check_unicast(state->lids, routing.tables);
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

const MulticastTree& Subnet::route_group(const Group& group) {
    State& state = *state_;
    drop_group(group.lid);
    if (!state.planner) {
        Stopwatch stopwatch;
        state.planner.emplace(state.fabric, *state.unicast, settings_.ignore_speeds,
                              Workers(settings_.threads));
        state.timings.route += stopwatch.lap();
    }
    const auto check = [&](const MulticastTree& tree) {
        return state.verifier.check_group(group, tree);
    };
    for (const MulticastMethod& method : methods_.multicast) {
        std::string objection;
        auto tree = build_and_prove([&] { return method.build(*state.planner, group); }, check,
                                    state.timings, objection);
        if (tree) {
            state.planner->add_load(*tree);
            return state.multicast[group.lid] = std::move(*tree);
        }
        log_(Severity::Error, fmt::format("the {} tree of group {} is passed over: {}", method.name,
                                          group_name(group), objection));
    }
    throw RoutingError(
        fmt::format("group {} has no tree that the verifier accepts", group_name(group)));
}

void Subnet::drop_group(Lid lid) {
    const auto dropped = state_->multicast.extract(lid);
    if (dropped) state_->planner->remove_load(dropped.mapped());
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

const MulticastTables& Subnet::multicast() const {
    return state_->multicast;
}

Engine Subnet::engine() const {
    return state_->engine;
}

Timings Subnet::timings() const {
    return state_->timings;
}

}  // namespace ibweave
