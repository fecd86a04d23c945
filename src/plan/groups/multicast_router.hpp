#pragma once

#include <functional>
#include <map>
#include <optional>

#include "metrics/load_model.hpp"
#include "multicast/tree_planner.hpp"
#include "plan/groups/tree_review.hpp"
#include "support/log.hpp"
#include "tables/routing_state.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

struct TreeBuilder {
    std::string name;
    std::function<MulticastTree(const TreePlanner&, const Group&)> build;
};

/// Best first. The router keeps the first tree that the verifier passes.
std::vector<TreeBuilder> standard_tree_builders();

/// The trees of one sweep's groups, and the load they put on the links.
class MulticastRouter {
public:
    struct RoutedTree {
        MulticastTree tree;
        double weight = 0;
        bool proven = true;
        GuidPorts home;  ///< The cables that a fault has driven it from, if one has.
        unsigned sl = 0;
    };

    /// All of these must outlive the router.
    struct Context {
        const LoadModel& model;
        const UnicastRouting& unicast;
        const Proof& proof;  ///< Of the LFTs.
        const std::vector<TreeBuilder>& builders;
        const Log& log;
    };

    /// How the cabling has changed since the inherited trees were made.
    struct Recabling {
        std::vector<bool> old_links;
        bool keeps_trees = false;  ///< No branch that works may move, not even home.
    };

    /// `inherited` trees count as load at once, and are proven when their group is next routed.
    MulticastRouter(const Context& context, const StoredTrees& inherited,
                    const std::optional<Recabling>& recabling);
    MulticastRouter(const MulticastRouter&) = delete;
    MulticastRouter& operator=(const MulticastRouter&) = delete;

    const TreePlanner& planner() const { return planner_; }
    const std::map<Lid, RoutedTree>& trees() const { return routed_; }
    Mfts mfts() const;  ///< The proven trees.
    StoredTrees stored() const;
    double verify_seconds() const { return verify_seconds_; }

    /// Grafts onto the MLID's tree if it has one, and otherwise builds it. Throws RoutingError if
    /// there is no sound tree; the group then has none.
    const MulticastTree& route(const Group& group);

    /// The same for one member of a group in which all send and receive, at a cost that does not
    /// grow with the group. False, with nothing changed, if a cable might have to change too.
    bool set_member(Lid lid, SwitchPort port, bool is_member);

    /// The same for a newcomer that may need a branch, which alone is verified. Returns the ports
    /// that are added, or none if the group has to be routed.
    MulticastTree graft_member(Lid lid, SwitchPort port, Lid partner);

    /// Puts `tree` in the place of the MLID's own, if the verifier passes it beside all others.
    bool adopt(const Group& group, MulticastTree tree);

    void drop_unless(const std::function<bool(Lid)>& exists);

    /// Drops all trees, for those that follow to be balanced anew.
    void start_afresh();

    /// Fresh trees, balanced together: one for each group, on the MLID that it has. A group for
    /// which there is no sound tree is left out.
    void rebalance(std::span<const Group> groups);

    /// Trees for `groups`, which need no MLIDs yet. One whose MLID has a tree is grafted onto that,
    /// and the others are built and balanced. All trees are dropped, and the result is neither kept
    /// nor counted as load until it is installed. Throws RoutingError.
    std::vector<RoutedTree> plan_together(std::span<const Group> groups);

    /// Keeps `routed` for `lid`, having proven that it serves each of `groups`. Throws
    /// RoutingError.
    void install(Lid lid, RoutedTree routed, std::span<const Group* const> groups);

    /// All groups, if their trees have had to follow a change of the cabling, and else none.
    std::vector<Group> groups_to_advise_on() const;

    /// The load on the busiest link if `groups` were balanced afresh.
    static double peak_if_balanced(const Context& context, std::span<const Group> groups);

private:
    Faults verify_and_claim(const Group& group, const MulticastTree& tree);
    std::optional<MulticastTree> try_tree(const std::string& name, const Group& group,
                                          const std::function<MulticastTree()>& make);
    void avoid_tree_of(Lid partner);
    const RoutedTree& renew(const Group& group, const RoutedTree& old);

    /// A new group for which there is no sound tree gets an empty one that is not `proven`.
    std::vector<RoutedTree> plan_those_possible(std::span<const Group> groups);
    void build_and_balance(std::span<const Group> groups, std::vector<std::size_t> chosen,
                           std::vector<RoutedTree>& trees);
    std::optional<MulticastTree> try_builders(const Group& group);
    MulticastTree build(const Group& group);
    std::optional<RoutedTree> regrow(const Group& group, const RoutedTree& old);
    bool is_at_home(const RoutedTree& routed) const;
    bool improve(const Group& group, MulticastTree& tree);
    const RoutedTree& keep(Lid lid, RoutedTree routed);
    void drop(Lid lid);

    Context context_;
    TreePlanner planner_;

    /// With the turns of every tree that has passed in this sweep, as switches may still hold it.
    Proof proof_;
    std::optional<TreeReview> review_;  ///< Only if trees may move for other cabling.
    std::map<Lid, RoutedTree> routed_;
    bool may_need_advice_;
    std::multimap<Lid, Group> groups_to_advise_on_;
    double verify_seconds_ = 0;
};

}  // namespace ibweave
