#pragma once

#include <chrono>
#include <set>

#include "plugin/opensm.hpp"
#include "subnet/driver.hpp"

namespace ibweave {

/// Writes the driver's stages. Each waits until the switches have confirmed the one before, and
/// then for the packets in flight. Wherever it has to stop, OpenSM's tables are those of a proven
/// stage.
class StageWriter {
public:
    /// The arguments must outlive the writer.
    StageWriter(osm_opensm_t& opensm, SubnetDriver& subnet, const std::chrono::milliseconds& pause,
                Log log);

    /// In the unicast hook, once `new_lft` has the final LFTs. A single stage is left to OpenSM.
    /// Otherwise this writes those that come before the activation, and gives up the lock
    /// meanwhile.
    /// False if one of them is not confirmed.
    bool begin();

    /// After OpenSM's own writes, without the lock. False if a stage is left.
    bool finish(bool links_are_active);

private:
    using Clock = std::chrono::steady_clock;

    bool write_while(bool has_activated);
    void set_entry(const EntryChange& entry, Port port);
    void set_trees(const Mfts& trees);
    bool confirm();
    void await_packets_in_flight();

    osm_opensm_t& opensm_;
    SubnetDriver& subnet_;
    const std::chrono::milliseconds& pause_;
    Log log_;
    std::vector<osm_switch_t*> switches_;  ///< Of this sweep's fabric.
    std::size_t next_ = 0;                 ///< The first stage that OpenSM's tables do not have.
    std::set<unsigned> unconfirmed_mft_blocks_;
    Clock::time_point last_write_;
};

}  // namespace ibweave
