#pragma once

#include "plugin/smp.hpp"

namespace ibweave {

/// Gets SMPs confirmed, or finds out which switch is to blame. All members but the first two need
/// OpenSM's lock, and give it up while they wait.
class Courier {
public:
    /// `opensm` must outlive it.
    explicit Courier(osm_opensm_t& opensm) : opensm_(opensm), window_(opensm, records) {}

    void listen() { window_.listen(); }
    bool has_heard_of_mfts() { return window_.has_heard_of_mfts(); }

    void hold_back() { window_.hold_back(); }

    /// Best first.
    enum class Outcome : std::uint8_t {
        Confirmed,
        SomeAreSick,  ///< Their records now say what they ignore. All else is confirmed.
        Interrupted   ///< The fabric has changed since it was discovered, or OpenSM is to exit.
    };

    Outcome deliver(Smps queue);

    /// Whether the first try is confirmed.
    bool try_once(const Smp& smp);

    /// For Sets that OpenSM has sent itself.
    void take_for_sent(const Smps& writes);

    SwitchRecord& record_of(const osm_switch_t& live);

    SwitchRecords records;

    /// Discoveries have not helped, so a switch that is out of reach is sick, whatever else
    /// happens.
    bool is_insistent = false;

private:
    bool probe(Smps& failed, Smps& queue);
    void give_up(const osm_switch_t* live, Attribute table, Smps& failed, Smps& queue);

    osm_opensm_t& opensm_;
    SmpWindow window_;
    Outcome outcome_ = Outcome::Confirmed;
};

}  // namespace ibweave
