#pragma once

#include <optional>

#include "support/parallel.hpp"
#include "tables/lanes.hpp"
#include "tables/lid_map.hpp"
#include "tables/multicast_tables.hpp"
#include "tables/unicast_tables.hpp"
#include "verify/dependencies.hpp"
#include "verify/fault.hpp"
#include "verify/revision.hpp"

namespace ibweave {

/// Proves tables from their entries alone. It shares no code with the engines.
class Verifier {
public:
    /// `fabric` must outlive the verifier.
    Verifier(const Fabric& fabric, Workers workers) : fabric_(fabric), workers_(workers) {}

    /// Every port has a LID, every LID is reached from every switch, and the routes close no
    /// credit loop. This comes before any check of a group.
    Faults check_unicast(const LidMap& lids, const UnicastTables& tables, const Lanes& lanes = {});

    /// The same verdict, sooner. Groups must then also suit the turns that were only there before.
    Faults check_revision(const LidMap& lids, const UnicastTables& tables,
                          const Revision& revision);

    /// Each sender's packet reaches each other receiver once and nobody else, and closes no credit
    /// loop, on its service level, with the unicast routes last checked and the groups passed
    /// since.
    Faults check_group(const Group& group, const MulticastTree& tree);

    /// What can be said without knowing the members: wherever a packet enters the tree, it is
    /// not duplicated and closes no credit loop.
    Faults check_masks(Lid lid, const MulticastTree& tree);

private:
    void check_turns(const Group& group, std::vector<Turn> turns, Faults& faults);

    const Fabric& fabric_;
    Workers workers_;
    Lanes lanes_;
    std::optional<Dependencies> dependencies_;
};

}  // namespace ibweave
