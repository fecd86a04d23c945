#pragma once

#include <optional>

#include "multicast/tree_planner.hpp"
#include "subnet/methods.hpp"
#include "subnet/proof.hpp"
#include "subnet/tree_review.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

/// The trees of one sweep's groups, and the load they put on the links.
class Forest {
public:
    struct Planted {
        MulticastTree tree;
        double weight = 0;
        bool proven = true;
        Jacks home;  ///< The cables that a fault has driven it from, if one has.
        unsigned service_level = 0;
    };

    /// All of these must outlive the forest.
    struct Ground {
        const Fabric& fabric;
        const UnicastRouting& unicast;
        const std::vector<bool>&
            old_links;                  ///< By link: whether the last sweep had that cable too.
        const std::optional<Mix>& mix;  ///< Of the unicast tables and the last sweep's trees.
        bool recabled;
        Verifier& verifier;
        const Settings& settings;
        const std::vector<MulticastMethod>& methods;
        const Log& log;
        Timings& timings;
    };

    /// `inherited` trees count as load at once, and are proven when their group is next updated.
    Forest(const Ground& ground, const std::map<Lid, RememberedTree>& inherited);

    Forest(const Forest&) = delete;
    Forest& operator=(const Forest&) = delete;

    const TreePlanner& planner() const { return planner_; }
    const std::map<Lid, Planted>& planted() const { return planted_; }
    std::map<Lid, RememberedTree> remember() const;

    /// Grafts onto the LID's tree if it has one, and otherwise builds it.
    const MulticastTree& update(const Group& group);
    /// Puts `tree` in the place of the LID's own, if the verifier passes it beside all others.
    bool adopt(const Group& group, MulticastTree tree);
    void drop(Lid lid);
    void drop_all();

    /// Trees for `groups`, which need no LIDs yet. One whose LID has a tree is grafted onto that,
    /// and the others are built and balanced. All trees are dropped, and the result is neither kept
    /// nor counted as load until it is planted.
    std::vector<Planted> plan_together(std::span<const Group> groups);

    /// Keeps `planted` for `lid`, having proven that it serves each of `groups`. Throws
    /// RoutingError.
    void plant(Lid lid, Planted planted, std::span<const Group* const> groups);

    /// The load on the busiest link if `groups` were balanced afresh. No tree changes.
    double peak_if_rebalanced(std::span<const Group> groups) const;

private:
    std::optional<MulticastTree> try_method(const std::string& name, const Group& group,
                                            const std::function<MulticastTree()>& method);
    const Planted& renew(const Group& group, const Planted& old);
    void build_and_balance(std::span<const Group> groups, std::vector<std::size_t> chosen,
                           std::vector<Planted>& trees);
    MulticastTree build(const Group& group);
    std::optional<Planted> regrow(const Group& group, const Planted& old);
    bool is_at_home(const Planted& planted) const;
    bool improve(const Group& group, MulticastTree& tree);
    const Planted& keep(Lid lid, Planted planted);

    Ground ground_;
    TreePlanner planner_;
    std::optional<TreeReview> review_;  ///< Only if the cabling has changed.
    std::map<Lid, Planted> planted_;
};

}  // namespace ibweave
