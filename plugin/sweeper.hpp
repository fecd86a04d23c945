#pragma once

#include "plugin/caretaker.hpp"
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

    Courier& courier() { return live_.courier; }

    /// Once, after the courier has begun to listen. Without a caretaker, sweeps do all the work.
    void employ_caretaker() { caretaker_.emplace(live_); }
    void dismiss_caretaker() { caretaker_.reset(); }

    /// Keeps the caretaker from working, while the caller does without OpenSM's lock.
    class Turn {
    public:
        explicit Turn(Sweeper& sweeper);
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn();

    private:
        Sweeper& sweeper_;
    };

    // These need OpenSM's lock.

    /// At the start of the unicast hook. False if a fault has been repaired
    /// that OpenSM has not discovered. The sweep then has to stop, and a discovery follows.
    bool take_over(osm_routing_engine_t& engine);

    /// Routes, and writes the stages that come before OpenSM's own writes. False if the sweep has
    /// to stop.
    bool route(SiteFiles& site, osm_routing_engine_t& engine);
    void route_group(Lid lid);

    /// For a sweep that stops: the SA answers from the last LFTs that were routed, or else read.
    void serve_last_lfts();

    /// For any sweep that leaves the hook and does not come to finish().
    void break_off();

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
    Courier::Outcome begin(Rollout& rollout, const Observer::Seen& seen);
    StageWriter::Patience patience() const;
    Courier::Outcome write_in_opensms_place(UnderWay& sweep);
    void watch_the_queue(const Rollout& rollout);
    bool has_errors() const { return opensm_.subn.subnet_initialization_error != 0; }
    bool note_opensms_joins();
    void note_repair(const Rollout& rollout);
    bool write_the_rest(UnderWay& sweep);
    void end_in_success(const UnderWay& sweep);
    void report_unfinished(Courier::Outcome outcome);

    LiveSubnet live_;
    osm_opensm_t& opensm_ = live_.opensm;
    Supervisor& supervisor_ = live_.supervisor;
    const Log& log_ = live_.log;
    Courier& courier_ = live_.courier;
    Observer& observer_ = live_.observer;
    VlStep& vls_;
    SickBay sick_bay_;
    std::optional<UnderWay> under_way_;
    QueueWatch queue_watch_;
    const Engine* last_engine_ = nullptr;
    bool exits_after_one_sweep_;
    unsigned sweeps_unfinished_ = 0;
    bool had_errors_ = false;             ///< The last sweep that was finished.
    std::optional<Caretaker> caretaker_;  ///< Last, as it uses the others.
};

}  // namespace ibweave
