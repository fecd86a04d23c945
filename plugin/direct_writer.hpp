#pragma once

#include "plugin/live_subnet.hpp"
#include "plugin/messenger.hpp"

namespace ibweave {

/// Writes between sweeps, through a messenger. It keeps no pointer into OpenSM's switches, as a
/// discovery may be under way. All members need OpenSM's lock, and give it up while they wait.
class DirectWriter : public SwitchWriter {
public:
    /// The arguments must outlive it, and be for the same sweep.
    DirectWriter(LiveSubnet& live, Messenger& messenger, const Rollout& rollout)
        : live_(live), messenger_(messenger), rollout_(rollout) {}

    /// A change has to be spelled out.
    bool write_at_once(bool has_changes) override { return !has_changes; }

    /// False also if the stage has to wait, which `due` then says.
    bool write(const Stage& stage) override;

    /// Some MFT blocks of OpenSM's copy, each with its switch. no_index stands for all switches.
    using MftBlocks = std::set<std::pair<SwitchIndex, unsigned>>;

    /// Sends what the switches do not surely hold of those.
    bool write_mfts(const MftBlocks& blocks);

    /// Raises each MulticastFDBTop that is below a block in use.
    bool raise_tops();

    /// Reads the blocks that the switches have not confirmed, of those that are in reach.
    bool read_back();

    /// Why it has returned false, unless a stage is `due`.
    std::string failure() const;

    bool is_in_a_hurry = false;
    std::optional<Pacer::Time> due;

private:
    bool write_lfts(const Stage& stage);
    bool raise_tops(std::span<const SwitchIndex> switches);

    bool was_sick(SwitchIndex at) const;
    bool fail_for(SwitchIndex at);

    /// Null if it is gone, or takes no such table.
    osm_switch_t* switch_that_takes(Attribute table, SwitchIndex at) const;

    LiveSubnet& live_;
    Messenger& messenger_;
    const Rollout& rollout_;
    const Fabric& fabric_ = messenger_.sweep().fabric();
    std::string failure_;  ///< Unless it is the messenger's.
};

}  // namespace ibweave
