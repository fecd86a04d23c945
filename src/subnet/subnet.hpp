#pragma once

#include <memory>

#include "subnet/methods.hpp"

namespace ibweave {

/// Seconds spent since the last sweep began, groups included.
struct Timings {
    double route = 0;
    double verify = 0;
};

/// The one stateful object, driven alike by the plugin and the command. Whatever it hands out has
/// passed the verifier, and each method it had to give up on is in the log. Not thread-safe.
class Subnet {
public:
    Subnet(const Settings& settings, Log log, Methods methods);
    Subnet(const Settings& settings, Log log);
    Subnet(const Subnet&) = delete;
    Subnet& operator=(const Subnet&) = delete;
    ~Subnet();

    /// Routes the fabric as it is now and forgets all groups. Throws RoutingError if no method
    /// gives sound tables; the subnet is then not routed().
    void sweep(Fabric fabric, LidMap lids);

    /// The members below need this to be true.
    bool routed() const { return state_ != nullptr; }

    /// Builds the tree of a new or changed group. Throws RoutingError if no method gives a sound
    /// one; the group then has no tree.
    const MulticastTree& route_group(const Group& group);
    void drop_group(Lid lid);

    const Fabric& fabric() const;
    const LidMap& lids() const;
    const UnicastRouting& unicast() const;
    const MulticastTables& multicast() const;
    Engine engine() const;  ///< The one whose tables these are; never Auto.
    Timings timings() const;

private:
    struct State;

    Settings settings_;
    Log log_;
    Methods methods_;
    std::unique_ptr<State> state_;
};

}  // namespace ibweave
