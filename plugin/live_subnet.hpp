#pragma once

#include "control/pacer.hpp"
#include "plugin/group_watch.hpp"
#include "plugin/live_trees.hpp"
#include "plugin/observer.hpp"

namespace ibweave {

/// What the sweeper and the caretaker share. They take turns, and OpenSM's lock guards it.
struct LiveSubnet {
    /// The arguments must outlive it.
    LiveSubnet(osm_opensm_t& its_opensm, Supervisor& its_supervisor, const LiveOptions& its_options)
        : opensm(its_opensm), supervisor(its_supervisor), options(its_options) {}

    /// Gives up the lock for that long.
    void sleep_until(Pacer::Time due) const;

    /// Ends a rollout whose stages are all confirmed, or shows that the rest is `due` later.
    void conclude(const Rollout& rollout);
    void put_off(const Rollout& rollout, Pacer::Time due);

    /// The rollout repairs a fault, whose time is taken once no traffic is lost any more.
    void open_repair(Pacer::Time trap, bool is_at_trap);
    void close_repair(const Rollout& rollout);

    /// Has a sweep start from what the switches hold.
    void ask_for_reroute();

    osm_opensm_t& opensm;
    Supervisor& supervisor;
    const LiveOptions& options;
    const Log& log = supervisor.log();
    Courier courier{opensm};
    Observer observer{opensm, courier.records, log};
    LiveTrees trees{opensm, supervisor, courier};
    GroupWatch group_watch{opensm, supervisor};
    Pacer pacer;

    const osm_routing_engine_t* engine = nullptr;  ///< Ours, once it has routed.

    /// The last sweep has run to its end, so the records are whole and the links are Active.
    bool is_in_force = false;
    bool has_doubts = false;  ///< Since the last sweep began, some write may have gone amiss.
    bool has_multicast = true;
    std::optional<Pacer::Time> next_stage_due;
    std::optional<Pacer::Time> unmended_since;  ///< The first trap of a fault that awaits a sweep.

private:
    struct Repair {
        Pacer::Time trap;
        bool is_at_trap;
    };

    std::optional<Repair> repair_;
};

}  // namespace ibweave
