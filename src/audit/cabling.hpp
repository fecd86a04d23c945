#pragma once

#include "fabric/cabling_plan.hpp"
#include "fabric/fabric.hpp"
#include "fabric/grid.hpp"
#include "support/parallel.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibweave {

enum class FlawKind : std::uint8_t {
    InvalidLid,
    ShortOfUplinks,
    SlowLink,
    HostOnSpine,
    LinkWithinLevel,
    Loopback,
    WrongRail,
    MissingCable,
    SwappedUplinks,
    NoPeer,
    Miswired,
    PlannedButAbsent,
    Unplanned,
};

/// The spellings in JSON, by kind.
inline constexpr std::array flaw_names{
    "invalid_lid", "short_of_uplinks",   "slow_link",     "host_on_spine",   "link_within_level",
    "loopback",    "wrong_rail",         "missing_cable", "swapped_uplinks", "no_peer",
    "miswired",    "planned_but_absent", "unplanned"};

std::string_view to_string(FlawKind kind);

/// Something in a fabric that no routing can repair.
struct Flaw {
    FlawKind kind{};
    LinkIndex link = no_index;         ///< Port 0 stands for the whole switch.
    std::string text;                  ///< One line, safe to print.
    SwitchIndex peer = no_index;       ///< Where a cable that is missing should lead.
    Port peer_port = management_port;  ///< Port 0 if that is unknown.
};

struct CablingAudit {
    std::vector<unsigned> levels;    ///< By switch, 0 at the top. Only a tree's mean anything.
    std::vector<Flaw> flaws;         ///< Sorted by kind.
    bool has_a_known_shape = false;  ///< Or else no missing cable was looked for.
    bool is_meant_as_a_tree = false;
    std::optional<Embedding> grid;  ///< None for a tree.
};

/// Throws InputError if the plan is ambiguous.
CablingAudit audit_cabling(const Fabric& fabric, const Workers& workers,
                           const CablingPlan& plan = {});

}  // namespace ibweave
