#pragma once

#include <chrono>

#include "control/rollout.hpp"
#include "plugin/courier.hpp"

namespace ibweave {

/// Writes one rollout. OpenSM's `new_lft` must have its final LFTs, and keeps them throughout, for
/// the SA. Each stage waits for the packets in flight. All members need OpenSM's lock, and give it
/// up while they wait.
class StageWriter : public SwitchWriter {
public:
    using Clock = std::chrono::steady_clock;

    struct Pace {
        std::chrono::milliseconds pause;
        Clock::time_point& last_write;  ///< It is kept up to date.
    };

    /// What the arguments refer to must outlive the writer. It leaves the LFTs of a cold subnet to
    /// OpenSM, and also those that stay, unless links `are_to_be_activated` or a switch is sick.
    StageWriter(osm_opensm_t& opensm, Courier& courier, const Rollout& rollout, Pace pace,
                bool are_to_be_activated, Log log);

    bool write_at_once(bool has_changes) override;
    bool write(const Stage& stage) override;

    bool leaves_lfts_to_opensm() const { return leaves_lfts_to_opensm_; }

    /// Sends what the switches have not confirmed of these tables, whoever has written them. False,
    /// like the two above, unless `outcome` is then Confirmed.
    bool confirm(std::initializer_list<Attribute> tables);
    Courier::Outcome outcome() const { return outcome_; }

    /// False if some switch has not taken its LinearFDBTop. Only OpenSM sends that, in each sweep.
    bool confirm_tops();

    /// Files what OpenSM has written of that table, or may have.
    void note_opensms_writes(Attribute table);

    /// An answer says that the entry is set, but not that the packets routed by the old one have
    /// gone.
    void await_packets_in_flight();

private:
    void set_entry(const EntryChange& entry, Port port);
    void set_trees(const Mfts& trees);
    Smps writes_due(std::initializer_list<Attribute> tables) const;

    osm_opensm_t& opensm_;
    Courier& courier_;
    const Fabric& fabric_;
    Pace pace_;
    Log log_;
    bool leaves_lfts_to_opensm_;
    std::vector<osm_switch_t*> switches_;  ///< Null for a silent one.

    /// By switch: its LFT in the present stage. Empty if that is the final one in all stages.
    std::vector<std::vector<std::uint8_t>> lfts_;
    Courier::Outcome outcome_ = Courier::Outcome::Confirmed;
};

}  // namespace ibweave
