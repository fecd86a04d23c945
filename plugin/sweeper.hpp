#pragma once

#include "control/supervisor.hpp"
#include "plan/groups/group_policy.hpp"
#include "plugin/observer.hpp"
#include "plugin/site_files.hpp"
#include "plugin/stage_writer.hpp"
#include "plugin/vl_step.hpp"

namespace ibweave {

/// Observes and writes for the supervisor, in OpenSM's hooks. Only OpenSM's sweeping thread calls
/// it.
class Sweeper {
public:
    /// The arguments must outlive it.
    Sweeper(osm_opensm_t& opensm, Supervisor& supervisor, const LiveOptions& options, VlStep& vls);

    /// Routes, and writes the stages that come before OpenSM's own writes. False if the sweep has
    /// to stop. Like the next, it needs OpenSM's lock.
    bool route(SiteFiles& site, osm_routing_engine_t& engine);
    void route_group(Lid lid);

    // The others take it.

    /// Ends what an earlier sweep has left open, and reads the switches if their tables are not
    /// known.
    void read_switches(bool is_new_master);
    void show_running_vls();

    /// Writes the stages that are left, and ends the sweep.
    void finish();

private:
    /// A sweep whose first stages are out. OpenSM's nodes and ports stay for as long as it lasts.
    struct UnderWay {
        Rollout& rollout;
        StageWriter writer;
        bool has_inactive_links;
        VlStep::RunningVls running_vls;
    };

    bool begin(Rollout& rollout, bool has_inactive_links);
    bool write_the_rest(UnderWay& sweep);
    void report_unfinished();

    osm_opensm_t& opensm_;
    Supervisor& supervisor_;
    const LiveOptions& options_;
    VlStep& vls_;
    const Log& log_;
    Observer observer_;
    std::optional<UnderWay> under_way_;
    std::optional<GroupPolicy> group_policy_;  ///< For the fabric of the last commit.
    const Engine* last_engine_ = nullptr;
    StageWriter::Clock::time_point last_write_;

    unsigned sweeps_unfinished_ = 0;
};

}  // namespace ibweave
