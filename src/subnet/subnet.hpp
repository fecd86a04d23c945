#pragma once

#include <memory>

#include "subnet/group_fitting.hpp"
#include "subnet/succession.hpp"
#include "subnet/transition.hpp"

namespace ibweave {

enum class Renewal : std::uint8_t {
    Repair,  ///< Keep all that is still good.
    Afresh,  ///< Unless the unicast tables would be worse.
};

/// The one stateful object, driven alike by the plugin, the command and the emulator. Whatever it
/// hands out has passed the verifier, and each method it had to give up on is in the log. Not
/// thread-safe.
class Subnet {
public:
    Subnet(const Settings& settings, Log log, Methods methods);
    Subnet(const Settings& settings, Log log);
    Subnet(const Subnet&) = delete;
    Subnet& operator=(const Subnet&) = delete;
    ~Subnet();

    /// Makes `memory` what the next sweep starts from, in the place of all that went before.
    void recall(std::optional<Memory> memory);

    /// For later sweeps, in the place of the settings' number.
    void limit_lanes(unsigned lanes) { settings_.lanes = lanes; }

    /// Routes the fabric as it is now. Each group has to be routed again afterwards, and keeps what
    /// is left of its tree. Throws RoutingError if no method gives sound tables; the subnet is then
    /// not routed(), but still remembers the last good ones.
    void sweep(Fabric fabric, LidMap lids, Renewal renewal = Renewal::Repair);

    /// The members below need this to be true.
    bool routed() const { return state_ != nullptr; }

    /// Warns, once for a sweep, if a fresh routing would be clearly better than its repair, or if
    /// new tables are far above the lower bound. That can take a fresh routing, so the tables
    /// should be on their way first.
    void advise_on_balance();

    /// Does beforehand most of the next sweep's work, should that find only that cables are lost.
    void prepare_for_faults();

    /// The one tree of a new or changed group, in which members that stay keep their paths. Throws
    /// RoutingError if no method gives a sound one; the group then has no tree.
    const MulticastTree& route_group(const Group& group);

    /// Replaces a routed group's tree by one made elsewhere, unless the verifier refuses that.
    bool adopt_tree(const Group& group, MulticastTree tree);
    /// Drops the trees of the LIDs for which `is_gone` is true.
    void drop_groups(const std::function<bool(Lid)>& is_gone);

    /// Makes these the only groups, and gives out the LIDs that they leave open. Those among
    /// `previous` keep their LIDs. In a repair a LID keeps its tree; the others are balanced
    /// together. Throws RoutingError.
    std::vector<RoutedGroup> route_groups(std::span<const Group> groups, TableLimit limit = {},
                                          std::span<const RoutedGroup> previous = {},
                                          Renewal renewal = Renewal::Repair);

    /// Warns, once for a sweep that found other cabling, if a rebalance would be clearly better
    /// than the trees that `groups` have been given since. That can take as long as the rebalance.
    /// route_groups does it unasked.
    void advise_on_trees(std::span<const Group> groups);
    bool trees_need_judging() const;

    /// Fresh trees, balanced together: exactly one for each group, on the LID that it has.
    void rebalance(std::span<const Group> groups);

    const Fabric& fabric() const;
    const LidMap& lids() const;
    const UnicastRouting& unicast() const;
    MulticastTables multicast() const;  ///< A copy of the trees routed since the last sweep.
    Engine engine() const;              ///< The one whose tables these are; never Auto.
    const std::string& reason() const;  ///< Why that engine.
    std::string topology() const;
    Timings timings() const;
    bool repaired() const;  ///< Whether the tables descend from earlier ones.

    /// From before the last sweep to now. Nothing if no earlier tables were known.
    std::optional<Transition> transition() const;

    /// Valid until the next call of any member that is not const.
    const Memory& memory();

private:
    struct State;

    Forest& forest();
    const UnicastMethod& method() const;
    std::unique_ptr<State> take_state_prepared_for(const State& next);
    void update_memory();
    void forget_unsuited_memory(const Fabric& fabric);

    Settings settings_;
    Log log_;
    Methods methods_;
    std::unique_ptr<State> state_;
    std::optional<Memory> memory_;  ///< It lags behind `state_` until it is needed.
};

}  // namespace ibweave
