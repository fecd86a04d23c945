#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "drain/drain_request.hpp"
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

/// Takes a subnet from sweep to sweep, for the plugin, the command and the emulator alike. Only it
/// keeps routing state. Whatever it hands out has passed the verifier, and each algorithm that
/// it had to give up on is in the log.
///
/// It is not thread-safe, with one exception. Between sweeps, joins and leaves may come from one
/// thread while another runs phases 5 and 6, calls state(), and reads the unicast results.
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
    void adjust_to(const Settings& settings) { settings_.adjust_to(settings); }
    void ask_for_rebalance() { lfts_rebalance_due_ = trees_rebalance_due_ = true; }

    /// The switches and cables, by name, that are to be free of traffic. See drains().
    void ask_for_drains(std::vector<std::string> names) { drain_names_ = std::move(names); }

    void set_jobs(std::shared_ptr<const JobList> jobs) { settings_.jobs = std::move(jobs); }

    void avoid(PoorCables poor) { poor_cables_ = std::move(poor); }

    /// Runs the first four phases below in a row. The groups are read once the ports have their
    /// LIDs, by which files may name them.
    void sweep(Fabric fabric, const GroupReader& read_groups = {}, MftLimit limit = {});

    // The phases of a sweep, which OpenSM calls one by one. The first three throw RoutingError.

    /// 1. The LMC that is chosen holds for all later sweeps.
    const Assignment& assign_lids(Fabric fabric, const LidRecords& records, bool renumber);

    /// 2. For the LIDs that the ports really have. Each group has to be routed again afterwards,
    /// and keeps what is left of its tree. After a failure the subnet is not routed(), but the last
    /// good tables are still known. If the switches may hold other LFTs than those, `held` says
    /// which, and the transition starts from there.
    void route_unicast(Fabric fabric, LidMap lids, const std::optional<HeldTables>& held = {});

    /// After that failure: the last good sweep goes on serving joins. False if there was none.
    bool keep_last_tables();

    /// 3. Makes these the only groups, and gives out the MLIDs that they leave open. Those of the
    /// last sweep keep their MLIDs and trees, and the others are balanced together.
    const std::vector<RoutedGroup>& route_groups(std::span<const Group> groups,
                                                 MftLimit limit = {});

    /// 3. The same for one MLID at a time, and also for a join or a leave. Members that stay keep
    /// their paths. If it is not safe to write the new tree yet, this gives the installed one.
    const MulticastTree& route_group(Lid lid, const GroupTable& table);
    bool has_postponed_trees() const;

    /// 4. Adds the stages for the trees that had to be postponed, and says how many.
    std::size_t finish_trees();

    /// 5. Warns, once for a sweep, if a rebalance would be clearly better, or if new LFTs are far
    /// above the lower bound. That can take a fresh routing, so the tables should be out first.
    void advise_on_balance();

    /// 6. Does most of the next sweep's work, should that find only that cables are lost.
    void prepare_for_faults();

    /// Runs `trial`, which may make one more sweep and read its results, and then takes that sweep
    /// back. What is prepared stays so. The subnet must be routed, and have no groups.
    void rehearse(const std::function<void()>& trial);

    // The results.

    const Settings& settings() const { return settings_; }

    /// Routed or not. It may be null.
    std::shared_ptr<const Fabric> last_fabric() const { return fabric_; }
    const LidRecords& records() const {
        return assignment_ ? assignment_->records : resumed_records_;
    }
    const Assignment& assignment() const { return *assignment_; }
    const std::vector<RoutedGroup>& groups() const { return groups_; }  ///< Of route_groups.

    /// The members below need this to be true.
    bool routed() const { return sweep_ != nullptr; }

    const Fabric& fabric() const;
    const LidMap& lids() const;
    const UnicastRouting& unicast() const { return chosen().for_switches(); }
    const Engine& engine() const { return *chosen().engine; }
    Mfts mfts() const;  ///< A copy of the trees that have been routed since phase 2.
    const std::vector<Drain>& drains() const;

    /// Whether routes between hosts may take the cable.
    bool is_in_service(LinkIndex cable) const;

    // These six leave out the parts that are not in service, and so have indices of their own.
    const Request& request() const;
    const Candidate& chosen() const;
    std::span<const Job> jobs() const;
    MulticastRouter& multicast_router();
    Mfts mfts_in_service() const;
    std::vector<RoutedGroup> groups_in_service() const;

    std::string describe_topology() const;
    double verify_seconds() const;

    /// From before the last sweep to now. Nothing if no earlier tables were known.
    std::optional<Transition> transition() const;

    /// The writes of that transition. The last ones leave the tables above.
    std::span<const Stage> stages() const;

    /// Valid until the next call of any member that is not const.
    const RoutingState& state();

private:
    struct Sweep;

    void set_fabric(Fabric fabric);
    void route_lfts(LidMap lids, const HeldTables* held = nullptr);
    std::optional<Preparation> take_preparation(const Sweep& next, const HeldTables* held,
                                                bool only_jobs_differ);
    void forget_state_of_other_fabric();
    bool find_lfts(Sweep& next, const HeldTables* held);
    bool state_suits_settings() const;
    Candidate choose_lfts(EngineChain& chain);
    void adopt_if_ours(const EngineChain::Start& start, Sweep& sweep);
    static void begin_mft_update(const InstalledTables* installed, Sweep& sweep);
    const Candidate* last_if_only_jobs_differ(const Sweep& next) const;
    void warn_of_new_jobs(const Sweep& next) const;
    void report_waiting_routes() const;
    std::vector<RoutedGroup> fit_or_start_afresh(std::span<const Group> groups, MftLimit limit);
    void advise_on_lfts();

    Settings settings_;
    Log log_;
    Algorithms algorithms_;

    std::vector<std::string> drain_names_;
    std::map<std::string, std::string> waiting_drains_;  ///< With their causes.
    PoorCables poor_cables_;

    // The fabric that was seen last.
    std::shared_ptr<const Fabric> fabric_;
    std::optional<Topology> topology_;
    std::vector<RoutedGroup> groups_;

    LidRecords resumed_records_;
    std::shared_ptr<const Assignment> assignment_;
    std::shared_ptr<Sweep> sweep_;
    std::shared_ptr<Sweep> last_good_;   ///< While the next is under way, or has failed.
    std::optional<RoutingState> state_;  ///< It lags behind `sweep_` until it is needed.
    std::mutex trees_mutex_;  ///< For the sweep's MulticastRouter, against joins and leaves.
    bool lfts_rebalance_due_ = false;
    bool trees_rebalance_due_ = false;
};

/// The tables of a first sweep.
TableSet fresh_tables(const Fabric& fabric, const Settings& settings, std::span<const Group> groups,
                      const Log& log);

}  // namespace ibweave
