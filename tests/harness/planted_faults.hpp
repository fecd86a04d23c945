#pragma once

#include <deque>
#include <map>

#include "control/offline_subnet.hpp"

namespace ibweave::testing {

enum class Spoilt : std::uint8_t {
    Lfts,     ///< In every result, the last switch drops a LID.
    Repairs,  ///< The same in repairs only.
    Throws,   ///< It runs out of memory when it routes.
    ThrowsWhenJudging,
    ThrowsWhenRepairing,
    ThrowsIfAPortIsEmpty,  ///< It has no repairs either.
};

/// A real engine, chosen as it would be, whose results are damaged.
class SpoiltEngine : public Engine {
public:
    SpoiltEngine(const Engine& sound, Spoilt spoilt)
        : Engine(sound.traits()), sound_(sound), spoilt_(spoilt) {}

    UnicastRouting route(const Request& request) const override {
        if (spoilt_ == Spoilt::Throws) throw std::bad_alloc();
        const auto is_empty = [](const Link& link) { return !link.is_cabled(); };
        if (spoilt_ == Spoilt::ThrowsIfAPortIsEmpty &&
            std::ranges::any_of(request.fabric.links(), is_empty))
            throw std::logic_error("planted");
        return spoilt_ == Spoilt::Lfts ? spoil(sound_.route(request), request)
                                       : sound_.route(request);
    }

    std::optional<Repairs> repairs(const Request& request,
                                   const UnicastState& state) const override {
        if (spoilt_ == Spoilt::ThrowsWhenRepairing) throw std::logic_error("planted");
        const std::optional<Repairs> sound = sound_.repairs(request, state);
        if (!sound || spoilt_ == Spoilt::ThrowsIfAPortIsEmpty) return std::nullopt;
        return Repairs{
            .cautious = [&request, repair = sound->cautious] { return spoil(repair(), request); }};
    }

    Suitability suitability(const Request& request, const UnicastState* state) const override {
        if (spoilt_ == Spoilt::ThrowsWhenJudging) throw std::logic_error("planted");
        return sound_.suitability(request, state);
    }

private:
    static UnicastRouting spoil(UnicastRouting routing, const Request& request) {
        routing.lfts.column(request.lids.block(0).base).back() = no_port;
        return routing;
    }

    const Engine& sound_;
    Spoilt spoilt_;
};

/// The standard algorithms with some engines spoilt, and the first few tree builders, whose trees
/// then lack their last port, for all groups or for `only_group`. It must outlive the controller
/// that is given them.
struct PlantedFaults {
    using ByEngine = std::map<std::string, Spoilt>;

    explicit PlantedFaults(const ByEngine& spoilt, std::size_t tree_builders = 0,
                           Lid only_group = no_lid) {
        for (const Engine*& engine : algorithms.engines) {
            if (const auto found = spoilt.find(std::string(engine->name())); found != spoilt.end())
                engine = &engines.emplace_back(*engine, found->second);
        }
        for (TreeBuilder& builder : std::span(algorithms.tree_builders).first(tree_builders)) {
            builder.build = [sound = builder.build, only_group](const TreePlanner& planner,
                                                                const Group& group) {
                MulticastTree tree = sound(planner, group);
                if (!tree.empty() && (only_group == no_lid || only_group == group.lid))
                    tree.pop_back();
                return tree;
            };
        }
    }

    std::deque<SpoiltEngine> engines;
    Algorithms algorithms;
};

}  // namespace ibweave::testing
