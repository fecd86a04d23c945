#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fabric/fabric.hpp"
#include "support/parallel.hpp"
#include "tables/lid_map.hpp"
#include "tables/multicast_tables.hpp"
#include "tables/unicast_tables.hpp"

namespace ibweave {

enum class FaultKind : std::uint8_t {
    MissingLid,
    DeadEnd,
    ForwardingLoop,
    CreditLoop,
    MulticastLoss,
    MulticastDuplicate,
    MulticastStray,
};

/// "dead_end", "credit_loop" and so on: the spelling in JSON.
std::string_view to_string(FaultKind kind);

/// All the faults of one kind that a check has found.
struct Fault {
    FaultKind kind{};
    std::uint64_t count = 0;
    std::string example;  ///< One of them in full, on one line, safe to print.
};

/// No faults means proven sound.
using Faults = std::vector<Fault>;

/// Proves tables from their entries alone. It shares no code with the engines.
class Verifier {
public:
    /// `fabric` must outlive the verifier.
    Verifier(const Fabric& fabric, Workers workers);

    /// Every LID is reached from every switch, and the routes close no credit loop.
    Faults check_unicast(const LidMap& lids, const UnicastTables& tables);

    /// Each sender's packet reaches each other receiver once and nobody else, and closes no credit
    /// loop with the unicast routes last checked and the groups that have passed since.
    Faults check_group(const Group& group, const MulticastTree& tree);
};

}  // namespace ibweave
