#pragma once

#include <optional>

#include "multicast/tree_planner.hpp"
#include "subnet/methods.hpp"
#include "subnet/proof.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

/// The trees of one sweep's groups, and the load they put on the links.
class Forest {
public:
    struct Planted {
        MulticastTree tree;
        double weight = 0;
        bool proven = true;
    };
    using PlantedTrees = std::map<Lid, Planted>;

    /// All of these must outlive the forest.
    struct Ground {
        const Fabric& fabric;
        const UnicastRouting& unicast;
        Verifier& verifier;
        const Settings& settings;
        const std::vector<MulticastMethod>& methods;
        const Log& log;
        Timings& timings;
    };

    /// `inherited` trees count as load at once, and are proven when their group is next updated.
    Forest(const Ground& ground, PlantedTrees inherited);

    const TreePlanner& planner() const { return planner_; }
    const PlantedTrees& planted() const { return planted_; }

    /// Grafts onto the LID's tree if it has one, and otherwise builds it.
    const MulticastTree& update(const Group& group);
    void drop(Lid lid);

    /// Drops all trees, then builds and balances those of `groups`, which need no LIDs yet. The
    /// result is neither kept nor counted as load until it is planted.
    std::vector<MulticastTree> plan_together(std::span<const Group> groups);

    /// Keeps `tree` for `lid`, having proven that it serves each of `groups`. Throws RoutingError.
    void plant(Lid lid, MulticastTree tree, std::span<const Group* const> groups);

private:
    std::optional<MulticastTree> try_method(const std::string& name, const Group& group,
                                            const std::function<MulticastTree()>& method);
    MulticastTree build(const Group& group);
    bool improve(const Group& group, MulticastTree& tree);
    const MulticastTree& keep(Lid lid, Planted planted);

    Ground ground_;
    TreePlanner planner_;
    PlantedTrees planted_;
};

/// The same trees in a later fabric, as the cables between switches that it still has.
Forest::PlantedTrees transplant(const Forest::PlantedTrees& trees, const Fabric& from,
                                const Fabric& to);

}  // namespace ibweave
