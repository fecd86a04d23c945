#pragma once

#include "control/controller.hpp"
#include "fabric/site_lists.hpp"
#include "plugin/opensm.hpp"

namespace ibweave {

/// Chooses the LIDs of a heavy sweep. OpenSM has no hook for them, but its LID manager follows the
/// guid2lid database, so writing that just before that manager runs decides every LID.
class LidStep {
public:
    LidStep(osm_opensm_t& opensm, Settings settings, Log log);

    /// It takes OpenSM's lock, but not while it waits for a file. If it throws, OpenSM numbers the
    /// ports, and no LMC or renumbering that was asked for is tried again.
    void run(Controller& controller, const SiteLists& site, const Workers& workers);

private:
    /// False if there is no switch.
    bool assign(Controller& controller, const SiteLists& site, const Workers& workers);
    bool should_renumber();

    osm_opensm_t& opensm_;
    Settings settings_;
    Log log_;
    bool operator_honours_file_;
    bool has_run_ = false;
};

}  // namespace ibweave
