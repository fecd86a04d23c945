#pragma once

#include <chrono>
#include <set>

#include "control/rollout.hpp"
#include "plugin/opensm.hpp"

namespace ibweave {

/// Writes one rollout through OpenSM, whose `new_lft` must have its final LFTs. Each stage waits
/// for the packets in flight. All members need OpenSM's lock, and give it up while they wait.
class StageWriter : public SwitchWriter {
public:
    using Clock = std::chrono::steady_clock;

    /// Takes `new_lft` back to before the stages. `last_write` is kept up to date, and must outlive
    /// the writer like the first two.
    StageWriter(osm_opensm_t& opensm, const Rollout& rollout, std::chrono::milliseconds pause,
                Clock::time_point& last_write, Log log);

    /// What is written at once is left to OpenSM.
    bool write(const Stage& stage) override;

    /// Sends again what the switches have not confirmed of OpenSM's own writes. False if that
    /// fails.
    bool confirm_opensms_writes();

    /// An answer says that the entry is set, but not that the packets routed by the old one have
    /// gone.
    void await_packets_in_flight();

private:
    void set_entry(const EntryChange& entry, Port port);
    void set_trees(const Mfts& trees);
    bool confirm();

    osm_opensm_t& opensm_;
    const Fabric& fabric_;
    std::chrono::milliseconds pause_;
    Clock::time_point& last_write_;
    Log log_;
    std::vector<osm_switch_t*> switches_;
    std::set<unsigned> unconfirmed_mft_blocks_;
};

}  // namespace ibweave
