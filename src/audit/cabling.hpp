#pragma once

#include "fabric/fabric.hpp"
#include "support/parallel.hpp"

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
};

/// "invalid_lid", "short_of_uplinks" and so on: the spelling in JSON.
std::string_view to_string(FlawKind kind);

/// Something in a fabric that no routing can repair.
struct Flaw {
    FlawKind kind{};
    LinkIndex link = no_index;  ///< Port 0 stands for the whole switch.
    std::string text;           ///< One line, safe to print.
};

struct CablingAudit {
    std::vector<unsigned> levels;  ///< By switch, 0 at the top. Only a tree's mean anything.
    std::vector<Flaw> flaws;       ///< Sorted by kind.
};

CablingAudit audit_cabling(const Fabric& fabric, const Workers& workers);

/// For one that find_slow_links has found.
std::string describe_slow_link(const Fabric& fabric, LinkIndex link);

}  // namespace ibweave
