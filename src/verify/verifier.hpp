// Proves tables from their entries alone. It shares no code with the engines, and keeps nothing
// between calls: whatever an answer rests on is an argument.

#pragma once

#include "support/parallel.hpp"
#include "tables/lid_map.hpp"
#include "tables/mfts.hpp"
#include "tables/table_set.hpp"
#include "tables/vl_assignment.hpp"
#include "verify/dependencies.hpp"
#include "verify/fault.hpp"
#include "verify/revision.hpp"

namespace ibweave {

/// The verdict on a set of LFTs, and the channel dependencies that trees have to fit in with.
struct Proof {
    Faults faults;
    VlAssignment vls;
    Dependencies dependencies;
};

/// The verdict on one multicast tree. Whoever installs the tree adds its turns to the dependencies
/// against which later ones are verified.
struct TreeProof {
    Faults faults;
    std::vector<Turn> turns;  ///< None if it has a fault.
};

/// Every port has a LID, every LID is reached from every switch, and the routes close no credit
/// loop. A `revision` on one VL gives the same faults sooner; the dependencies then also include
/// those of its baseline. `fabric` must outlive the result.
Proof verify_lfts(const Fabric& fabric, const LidMap& lids, const Lfts& lfts,
                  const VlAssignment& vls, const Workers& workers,
                  const Revision* revision = nullptr);

/// Each sender's packet reaches each other receiver once and nobody else, and on the group's SL it
/// closes no credit loop with the dependencies in `beside`.
TreeProof verify_group(const Proof& beside, const Group& group, const MulticastTree& tree);

/// The same for a join alone, on one VL: `graft` is added to the sound `tree` of a group whose
/// members all send and receive, for the endpoint at `port`. Returns the turns that are new. If
/// it returns nothing, verify_group() may still pass the whole.
std::optional<std::vector<Turn>> verify_graft(const Proof& beside, const MulticastTree& tree,
                                              const MulticastTree& graft, SwitchPort port);

/// What can be said without knowing the members: wherever a packet enters the tree, it is not
/// duplicated and closes no credit loop.
TreeProof verify_tree(const Proof& beside, Lid lid, const MulticastTree& tree);

/// Empty if no switch has a mask for `lid`.
const MulticastTree& masks_on(const TableSet& tables, Lid lid);

/// The trees whose members are unknown.
Mfts masks_of_no_group(const TableSet& tables);

/// The faults of the unicast routes and of the groups, and then of the trees in `other_masks`.
Faults check_tables(const Fabric& fabric, const TableSet& tables, const Mfts& other_masks,
                    const Workers& workers);

}  // namespace ibweave
