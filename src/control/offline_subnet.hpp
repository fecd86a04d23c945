#pragma once

#include "control/controller.hpp"
#include "lids/assignment.hpp"
#include "tables/table_set.hpp"

namespace ibweave {

/// The controller with no SM around it, for the command and the emulator. This gives out the LIDs
/// and the MLIDs, and takes each stage for written. What routes throws RoutingError.
class OfflineSubnet {
public:
    /// Files may name ports by their LIDs, so groups are read once those are known.
    using GroupReader = std::function<std::vector<Group>(const Fabric&, const LidMap&)>;

    /// The groups of the `previous` run name the endpoints of the first fabric.
    OfflineSubnet(Settings settings, Log log, PreviousRun previous = {},
                  Algorithms algorithms = {});

    void sweep(Fabric fabric, const GroupReader& read_groups = {}, MftLimit limit = {});

    /// The parts of a sweep, for LIDs that are given.
    Rollout& route_lfts(const Observation& observation);
    const std::vector<RoutedGroup>& route_groups(std::span<const Group> groups,
                                                 MftLimit limit = {});

    void advise() const { ibweave::advise(rollout().review(), controller.algorithms(), log_); }
    void prepare() { controller.keep(prepare_for_faults(rollout().shared_sweep())); }

    /// Has the next sweep install what find_job_routes finds. False if that is nothing.
    bool improve_jobs();

    const LidRecords& records() const {
        return assignment_ ? assignment_->records : first_records_;
    }
    const Assignment& assignment() const { return assignment_.value(); }
    const std::vector<RoutedGroup>& groups() const { return groups_; }

    // Of the last sweep that found LFTs. They throw std::logic_error if there is none.
    const Rollout& rollout() const;
    const Sweep& last() const { return rollout().sweep(); }
    const Fabric& fabric() const { return last().fabric(); }
    const LidMap& lids() const { return last().lids(); }
    const UnicastRouting& unicast() const { return last().unicast(); }
    Mfts mfts() const { return rollout().trees().mfts(); }
    std::vector<RoutedGroup> usable_groups() const;
    RoutingState state() const { return {*last().state(), rollout().trees().stored()}; }

    /// A sweep fixes its LMC, and takes back a request to renumber or to rebalance that it has met.
    Intent intent;
    Controller controller;

private:
    Log log_;
    LidRecords first_records_;
    std::optional<Assignment> assignment_;
    std::vector<RoutedGroup> groups_;
    std::shared_ptr<const Fabric> groups_fabric_;
};

/// The tables of a first sweep.
TableSet fresh_tables(const Fabric& fabric, const Settings& settings, std::span<const Group> groups,
                      const Log& log);

}  // namespace ibweave
