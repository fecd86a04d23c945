#pragma once

#include "operation/supervisor.hpp"
#include "plugin/live_fabric.hpp"
#include "plugin/stage_writer.hpp"

namespace ibweave {

/// Takes the switches from the tables that they hold to those of the driver, in each sweep.
class UnicastStep {
public:
    /// The arguments must outlive the step.
    UnicastStep(osm_opensm_t& opensm, SubnetDriver& subnet, Supervisor& supervisor,
                const LiveOptions& options, Log log);

    /// After discovery, without the lock. It reads nothing if the tables are known.
    void read_switches(bool is_new_master);

    // In the unicast hook. If either of the first two returns false, the sweep has to stop.

    /// False while it is not known whether a switch has taken the last stage.
    bool may_route();

    /// Writes the stages that come before OpenSM's own writes.
    bool begin_stages();

    /// Comes between those two. Throws, and leaves `new_lft` alone, if there are no tables.
    void route();

    /// At the end of the sweep, without the lock. False unless the switches have confirmed all.
    bool finish_stages();

    /// Has OpenSM route again soon, from its copy of the tables.
    void ask_for_reroute();

private:
    HeldTables held_tables(const Fabric& fabric);
    Workers workers() const { return Workers(subnet_.settings().threads); }
    void report_choice();
    bool note_stuck_links();
    void report_unfinished();

    osm_opensm_t& opensm_;
    SubnetDriver& subnet_;
    Supervisor& supervisor_;
    Log log_;
    StageWriter writer_;
    bool tables_are_known_ = false;  ///< The switches have confirmed all of the driver's last ones.
    bool is_all_read_ = true;
    bool is_among_stages_ = false;  ///< OpenSM does not call the hook if it finds no switch.
    bool has_inactive_links_ = false;
    CableEnds stuck_;  ///< OpenSM has tried to make them Active, and failed.
    unsigned sweeps_unfinished_ = 0;
    std::pair<const Engine*, unsigned> last_choice_;
};

}  // namespace ibweave
