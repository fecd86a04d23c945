#pragma once

#include <atomic>
#include <chrono>
#include <set>

#include "control/rollout.hpp"
#include "plan/groups/former_members.hpp"
#include "plugin/opensm.hpp"

namespace ibweave {

/// Keeps the trees that a new master finds in the switches until their members have had time to
/// rejoin, and has OpenSM clear those that nobody owns.
class KeptTrees {
public:
    /// `opensm` must outlive it.
    KeptTrees(osm_opensm_t& opensm, Log log) : opensm_(opensm), log_(std::move(log)) {}

    void note_takeover() { is_new_master_ = true; }

    /// True once when the time is up, and once when OpenSM has cleared a tree too early. Any thread
    /// may ask. It takes OpenSM's lock, which the others need.
    bool calls_for_a_sweep();

    /// After each commit. `read` are the tables that the sweep has read, if it has.
    void begin_sweep(Rollout& rollout, const std::optional<ReadTables>& read,
                     std::chrono::seconds rejoin_time);

    const FormerMembers& members() const { return members_; }

    /// After OpenSM has asked for the trees of its own groups, and before the last stages. `groups`
    /// must have the members() too.
    void route(TreeTable& trees, const GroupTable& groups);

    /// After the last stages.
    void note_as_written();

private:
    using Clock = std::chrono::steady_clock;

    void keep(Rollout& rollout, const Mfts& read, std::chrono::seconds rejoin_time);
    void let_go();

    osm_opensm_t& opensm_;
    Log log_;
    bool is_new_master_ = false;
    FormerMembers members_;
    std::set<Lid> standing_;  ///< The kept trees that the last sweep left with masks.
    Clock::time_point end_;
    std::atomic<bool> is_watched_ = false;
};

}  // namespace ibweave
