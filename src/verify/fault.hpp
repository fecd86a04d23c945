#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/identifiers.hpp"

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
    std::string example;  ///< The first of them, on one line, safe to print.

    /// Of `count`. Stock engines leave out or loop routes that only switches use. The verifier
    /// sets it for dead ends and forwarding loops, and count_between_hosts for the other kinds.
    std::uint64_t between_hosts = 0;

    /// Where packets are dropped or circle, or on one credit loop of the LFTs.
    std::set<SwitchIndex> switches;
};

/// No faults means proven sound.
using Faults = std::vector<Fault>;

/// Adds `count` faults, if any. `describe` is called only for the first of a kind.
void note_faults(Faults& faults, FaultKind kind, std::uint64_t count,
                 const std::function<std::string()>& describe);

}  // namespace ibweave
