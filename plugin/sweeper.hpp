#pragma once

#include "control/supervisor.hpp"
#include "plan/groups/group_policy.hpp"
#include "plugin/join_guard.hpp"
#include "plugin/kept_trees.hpp"
#include "plugin/observer.hpp"
#include "plugin/opensms_writes.hpp"
#include "plugin/sick_bay.hpp"
#include "plugin/site_files.hpp"
#include "plugin/stage_writer.hpp"
#include "plugin/vl_step.hpp"

namespace ibweave {

/// Observes and writes for the supervisor, in OpenSM's hooks. Only OpenSM's sweeping thread calls
/// it, but for watch().
class Sweeper {
public:
    /// The arguments must outlive it.
    Sweeper(osm_opensm_t& opensm, Supervisor& supervisor, const LiveOptions& options, VlStep& vls);

    Courier& courier() { return courier_; }

    // These need OpenSM's lock.

    /// Routes, and writes the stages that come before OpenSM's own writes. False if the sweep has
    /// to stop.
    bool route(SiteFiles& site, osm_routing_engine_t& engine);
    void route_group(Lid lid);

    /// For a sweep that stops: the SA answers from the last LFTs that were routed, or else read.
    void serve_last_lfts();

    // The others take it.

    /// Before a discovery. It ends what an earlier sweep has left open.
    void start();

    /// After it. Reads the switches whose tables are not known.
    void read_switches(bool is_new_master);

    /// OpenSM has written the LFTs and the SL-to-VL tables.
    void confirm_unicast();

    /// Writes the stages that are left, and ends the sweep.
    void finish();

    /// Another engine has written the tables.
    void forget();

    /// Sees to OpenSM's own writes, and asks for the sweeps that they, sick switches or kept trees
    /// need.
    void watch();

private:
    /// A sweep whose first stages are out. OpenSM's nodes and ports stay for as long as it lasts.
    struct UnderWay {
        Rollout& rollout;
        StageWriter writer;
        bool has_inactive_links;
        VlStep::RunningVls running_vls;
        ForcedWrites forced_writes;
    };

    Rollout& plan(SiteFiles& site, const Observer::Seen& seen, const LiveOptions& options,
                  Stopwatch& stopwatch);
    Courier::Outcome begin(Rollout& rollout, bool has_inactive_links);
    Courier::Outcome write_in_opensms_place(UnderWay& sweep);
    void watch_the_queue(const Rollout& rollout);
    bool has_errors() const { return opensm_.subn.subnet_initialization_error != 0; }
    GroupTable groups_in(const Sweep& sweep);
    bool write_the_rest(UnderWay& sweep);
    void end_in_success(const Rollout& rollout);
    void report_unfinished(Courier::Outcome outcome);

    osm_opensm_t& opensm_;
    Supervisor& supervisor_;
    const LiveOptions& options_;
    VlStep& vls_;
    const Log& log_;
    Courier courier_;
    Observer observer_;
    SickBay sick_bay_;
    JoinGuard joins_;
    KeptTrees kept_trees_;
    std::optional<UnderWay> under_way_;
    QueueWatch queue_watch_;
    std::optional<GroupPolicy> group_policy_;  ///< For the fabric of the last commit.
    const Engine* last_engine_ = nullptr;

    StageWriter::Clock::time_point last_write_;

    unsigned sweeps_unfinished_ = 0;
    bool had_errors_ = false;  ///< The last sweep that was finished.
};

}  // namespace ibweave
