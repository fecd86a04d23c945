#pragma once

#include <memory>

#include "subnet/group_fitting.hpp"
#include "subnet/methods.hpp"

namespace ibweave {

/// The one stateful object, driven alike by the plugin and the command. Whatever it hands out has
/// passed the verifier, and each method it had to give up on is in the log. Not thread-safe.
class Subnet {
public:
    Subnet(const Settings& settings, Log log, Methods methods);
    Subnet(const Settings& settings, Log log);
    Subnet(const Subnet&) = delete;
    Subnet& operator=(const Subnet&) = delete;
    ~Subnet();

    /// Routes the fabric as it is now. Each group has to be routed again afterwards, and keeps its
    /// tree if that is still whole and safe. Throws RoutingError if no method gives sound tables;
    /// the subnet is then not routed().
    void sweep(Fabric fabric, LidMap lids);

    /// The members below need this to be true.
    bool routed() const { return state_ != nullptr; }

    /// The one tree of a new or changed group, in which members that stay keep their paths. Throws
    /// RoutingError if no method gives a sound one; the group then has no tree.
    const MulticastTree& route_group(const Group& group);

    /// Drops the trees of the LIDs for which `is_gone` is true.
    void drop_groups(const std::function<bool(Lid)>& is_gone);

    /// Replaces all trees by fresh ones, balanced together, and gives out the LIDs that `groups`
    /// leave open. Throws RoutingError.
    std::vector<RoutedGroup> route_groups(std::span<const Group> groups, TableLimit limit = {});

    /// The same with exactly one tree for each group, on the LID that it has.
    void rebalance(std::span<const Group> groups);

    const Fabric& fabric() const;
    const LidMap& lids() const;
    const UnicastRouting& unicast() const;
    MulticastTables multicast() const;  ///< A copy of the trees routed since the last sweep.
    Engine engine() const;              ///< The one whose tables these are; never Auto.
    Timings timings() const;

private:
    struct State;

    Forest& forest();

    Settings settings_;
    Log log_;
    Methods methods_;
    std::unique_ptr<State> state_;
};

}  // namespace ibweave
