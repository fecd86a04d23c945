#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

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
};

/// No faults means proven sound.
using Faults = std::vector<Fault>;

/// Adds `count` faults, if any. `describe` is called only for the first of a kind.
void note_faults(Faults& faults, FaultKind kind, std::uint64_t count,
                 const std::function<std::string()>& describe);

}  // namespace ibweave
