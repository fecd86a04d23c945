#pragma once

#include "control/controller.hpp"
#include "plugin/courier.hpp"
#include "plugin/live_fabric.hpp"

namespace ibweave {

/// Makes observations from OpenSM's objects and the switches' records. All members need OpenSM's
/// lock.
class Observer {
public:
    struct Seen {
        Observation observation;
        CableEnds bounced;  ///< Cables that were down since the last sweep.
        bool has_inactive_links = false;
        bool has_new_links = false;  ///< Some of those are not known to be stuck.
    };

    /// `opensm` and `records` must outlive it.
    Observer(osm_opensm_t& opensm, SwitchRecords& records, Log log)
        : opensm_(opensm), records_(records), log_(std::move(log)) {}

    /// Another SM or engine has been in charge.
    void forget();

    /// With tables, OpenSM's copy is made the same. Throws RoutingError if there is no switch.
    Seen observe(Controller& controller, const SiteLists& site, const Workers& workers);

    /// The same between sweeps: the fabric of the `last`, as far as the SM can reach it without the
    /// `dead` links.
    Observation observe_loss(Controller& controller, const Sweep& last,
                             const std::set<LinkIndex>& dead);

    /// What the switches hold, for an observation without tables that follows the `last` sweep.
    Lfts installed_lfts(const Sweep& last, const Workers& workers) const;

    /// These were found dead between sweeps, which a discovery that had begun before may not show.
    void note_dead(const Fabric& fabric, const std::set<LinkIndex>& links);
    void note_discovery() { dead_.clear(); }
    bool is_discovery_stale() const;

    /// Logs the parts of the last observation that do not answer.
    void name_the_sick();

    /// Takes the links that are not Active for stuck. False if other links were stuck before.
    bool note_stuck_links();

    bool is_epoch_confirmed = false;  ///< The switches hold all of its tables.

private:
    /// OpenSM takes the links of a silent switch out of Active, so it is in the fabric for one
    /// sweep.
    struct Unanswering {
        std::string name;
        CableEnds ends;  ///< Those of its neighbours.
    };

    std::vector<SickSwitch> find_sick_switches() const;
    ReadTables read_records(const LidMap& lids, std::span<const CableEnd> inactive,
                            const Epoch& epoch, const Workers& workers) const;

    osm_opensm_t& opensm_;
    SwitchRecords& records_;
    Log log_;
    std::shared_ptr<const Fabric> fabric_;  ///< The last that was observed.
    SilentParts silent_;
    std::map<Guid, Unanswering> unanswering_;
    bool had_sick_switches_ = false;
    CableEnds stuck_;
    CableEnds dead_;
    PoorCables poor_;  ///< Of the last observation.
};

}  // namespace ibweave
