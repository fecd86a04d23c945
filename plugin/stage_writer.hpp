#pragma once

#include "plugin/live_subnet.hpp"

namespace ibweave {

/// Writes one rollout in a sweep. OpenSM's `new_lft` must have its final LFTs, and keeps them
/// throughout, for the SA. All members need OpenSM's lock, and give it up while they wait.
class StageWriter : public SwitchWriter {
public:
    /// What to do about a stage that has to wait for more than a moment.
    enum class Patience : std::uint8_t {
        Hurries,  ///< New links wait for it, so it is written all the same.
        Waits,
        PutsOff  ///< The writer stops there, and `due` says until when.
    };

    /// The arguments must outlive the writer. It leaves the LFTs of a cold subnet to OpenSM, and
    /// also those that stay, unless links `are_to_be_activated` or a switch is sick.
    StageWriter(LiveSubnet& live, const Rollout& rollout, bool are_to_be_activated);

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

    Patience patience = Patience::Waits;
    std::optional<Pacer::Time> due;

private:
    void set_entry(const EntryChange& entry, Port port);
    Smps writes_due(std::initializer_list<Attribute> tables) const;

    LiveSubnet& live_;
    Courier& courier_ = live_.courier;
    const Rollout& rollout_;
    bool leaves_lfts_to_opensm_;
    std::vector<osm_switch_t*> switches_;  ///< Null for a silent one.

    /// By switch: its LFT in the present stage. Empty if that is the final one in all stages.
    std::vector<std::vector<std::uint8_t>> lfts_;
    Courier::Outcome outcome_ = Courier::Outcome::Confirmed;
};

}  // namespace ibweave
