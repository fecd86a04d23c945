#pragma once

#include "plugin/opensm.hpp"
#include "subnet/driver.hpp"

namespace ibweave {

/// Chooses the LIDs of a heavy sweep. OpenSM has no hook for them, but its LID manager follows the
/// guid2lid database, so writing that just before that manager runs decides every LID.
class LidStep {
public:
    /// `subnet` must outlive the step.
    LidStep(osm_opensm_t& opensm, SubnetDriver& subnet, Log log);

    /// Runs after discovery, with OpenSM's lock held. If it throws, OpenSM numbers the ports, and
    /// no LMC or renumbering that was asked for is tried again.
    void run();

private:
    void assign();
    bool should_renumber();

    osm_opensm_t& opensm_;
    SubnetDriver& subnet_;
    Log log_;
    bool operator_honours_file_;
    bool has_run_ = false;
};

}  // namespace ibweave
