#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "lids/assignment.hpp"
#include "subnet/engine_chain.hpp"
#include "subnet/groups/group_fitting.hpp"
#include "tables/table_set.hpp"

namespace ibweave {

/// The ways to route, best first. Tests put faulty ones in their place.
struct Algorithms {
    Engines engines = all_engines();
    std::vector<TreeBuilder> tree_builders = standard_tree_builders();
};

/// The groups of the SA, which has given each its MLID.
struct GroupTable {
    std::function<bool(Lid)> has;
    std::function<Group(Lid)> read;
    bool may_have_lost_groups =
        true;  ///< Since the last call. Looking costs a step for each group.
};

/// Takes a subnet from sweep to sweep, for the plugin, the command and the emulator alike. It is
/// the one stateful object. Whatever it hands out has passed the verifier, and each algorithm that
/// it had to give up on is in the log. Not thread-safe.
class SubnetDriver {
public:
    using GroupReader = std::function<std::vector<Group>(const Fabric&, const LidMap&)>;

    SubnetDriver(Settings settings, Log log, Algorithms algorithms = {});
    SubnetDriver(const SubnetDriver&) = delete;
    SubnetDriver& operator=(const SubnetDriver&) = delete;
    ~SubnetDriver();

    // What the next sweep starts from.

    /// In the place of all that went before. Its groups name the endpoints of the next fabric.
    void resume(PreviousRun previous);

    /// The ports have their LIDs, whoever gave them out. Later sweeps keep those, and this LMC.
    void accept_lids(unsigned lmc);
    void limit_vls(unsigned vls) { settings_.vls = vls; }
    void ask_for_rebalance() { lfts_rebalance_due_ = trees_rebalance_due_ = true; }

    /// Runs the first three phases below in a row. The groups are read once the ports have their
    /// LIDs, by which files may name them.
    void sweep(Fabric fabric, const GroupReader& read_groups = {}, MftLimit limit = {});

    // The phases of a sweep, which OpenSM calls one by one. The first three throw RoutingError.

    /// 1. The LMC that is chosen holds for all later sweeps.
    const Assignment& assign_lids(Fabric fabric, const LidRecords& records, bool renumber);

    /// 2. For the LIDs that the ports really have. Each group has to be routed again afterwards,
    /// and keeps what is left of its tree. After a failure the subnet is not routed(), but the last
    /// good tables are still known. If the switches may hold other LFTs than those, `held` says
    /// which, and the transition starts from there.
    void route_unicast(Fabric fabric, LidMap lids, const std::optional<HeldLfts>& held = {});

    /// 3. Makes these the only groups, and gives out the MLIDs that they leave open. Those of the
    /// last sweep keep their MLIDs and trees, and the others are balanced together.
    const std::vector<RoutedGroup>& route_groups(std::span<const Group> groups,
                                                 MftLimit limit = {});

    /// 3. The same for one MLID at a time, and also for a join or a leave. Members that stay keep
    /// their paths.
    const MulticastTree& route_group(Lid lid, const GroupTable& table);

    /// 4. Warns, once for a sweep, if a rebalance would be clearly better, or if new LFTs are far
    /// above the lower bound. That can take a fresh routing, so the tables should be out first.
    void advise_on_balance();

    /// 5. Does most of the next sweep's work, should that find only that cables are lost.
    void prepare_for_faults();

    // The results.

    const Settings& settings() const { return settings_; }
    const Fabric* last_fabric() const { return fabric_.get(); }  ///< Routed or not. It may be null.
    const LidRecords& records() const {
        return assignment_ ? assignment_->records : resumed_records_;
    }
    const Assignment& assignment() const { return assignment_.value(); }
    const std::vector<RoutedGroup>& groups() const { return groups_; }  ///< Of route_groups.

    /// The members below need this to be true.
    bool routed() const { return sweep_ != nullptr; }

    const Request& request() const;
    const Fabric& fabric() const { return request().fabric; }
    const LidMap& lids() const { return request().lids; }
    const Candidate& chosen() const;
    const UnicastRouting& unicast() const { return chosen().routing; }
    const Engine& engine() const { return *chosen().engine; }
    Mfts mfts() const;  ///< A copy of the trees that have been routed since phase 2.
    MulticastRouter& multicast_router();
    std::string describe_topology() const;
    double verify_seconds() const;

    /// From before the last sweep to now. Nothing if no earlier tables were known.
    std::optional<Transition> transition() const;

    /// Valid until the next call of any member that is not const.
    const RoutingState& state();

private:
    struct Sweep;

    void set_fabric(Fabric fabric);
    void route_lfts(LidMap lids, const HeldLfts* held = nullptr);
    bool state_suits_settings() const;
    Candidate choose_lfts(EngineChain& chain);
    void adopt_if_ours(const HeldLfts& held, Sweep& sweep);
    void advise_on_lfts();

    Settings settings_;
    Log log_;
    Algorithms algorithms_;

    // The fabric that was seen last.
    std::shared_ptr<const Fabric> fabric_;
    std::optional<Topology> topology_;
    std::vector<RoutedGroup> groups_;

    LidRecords resumed_records_;
    std::optional<Assignment> assignment_;
    std::unique_ptr<Sweep> sweep_;
    std::optional<RoutingState> state_;  ///< It lags behind `sweep_` until it is needed.
    bool lfts_rebalance_due_ = false;
    bool trees_rebalance_due_ = false;
};

/// The tables of a first sweep.
TableSet fresh_tables(const Fabric& fabric, const Settings& settings, std::span<const Group> groups,
                      const Log& log);

}  // namespace ibweave
