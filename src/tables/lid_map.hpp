#pragma once

#include <bit>
#include <map>
#include <vector>

#include "fabric/fabric.hpp"
#include "fabric/identifiers.hpp"

namespace ibweave {

/// The consecutive LIDs of one port.
struct LidBlock {
    Lid base = no_lid;
    unsigned size = 0;  ///< 0 if the port has no LID.

    Lid last() const { return base + (size - 1); }

    /// Whether some LMC can give it.
    bool is_valid() const { return std::has_single_bit(size) && number(base) % size == 0; }

    bool operator==(const LidBlock&) const = default;
};

/// LIDs on record by port GUID, as in OpenSM's guid2lid. Ports that are switched off stay listed.
using LidRecords = std::map<Guid, LidBlock>;

/// Which endpoint of a fabric owns which LIDs.
class LidMap {
public:
    /// `blocks` is indexed by endpoint; `lmc` is the subnet's setting. Throws RoutingError if two
    /// blocks overlap or one leaves the unicast range.
    LidMap(std::vector<LidBlock> blocks, unsigned lmc);

    unsigned lmc() const { return lmc_; }
    LidBlock block(EndpointIndex endpoint) const { return blocks_[endpoint]; }
    Lid highest() const { return static_cast<Lid>(owners_.size() - 1); }

    /// no_index if nobody has it.
    EndpointIndex owner(Lid lid) const {
        return number(lid) < owners_.size() ? owners_[number(lid)] : no_index;
    }

    bool operator==(const LidMap&) const = default;

private:
    std::vector<LidBlock> blocks_;
    std::vector<EndpointIndex> owners_;
    unsigned lmc_;
};

/// The same LIDs in a fabric that has only some of the ports.
LidMap carry_over(const LidMap& lids, const Fabric& from, const Fabric& to);

/// Each port has its LIDs in `records`, or else its own if they are valid and free, or else none.
LidMap find_owners(const Fabric& fabric, const LidRecords& records = {});

}  // namespace ibweave
