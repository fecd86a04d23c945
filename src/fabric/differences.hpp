#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

struct Difference {
    /// switch_, cable_ or host_, then down, up or rate; or renamed.
    std::string_view kind;
    std::string part;  ///< Safe to print.
};

/// Such as `cable down: ...`.
std::string describe(const Difference& difference);

/// How `after` differs from `before`. The cables and hosts of a switch that came or went are not
/// listed again, and what was moved is down in one place and up in another.
std::vector<Difference> differences(const Fabric& before, const Fabric& after);

/// Both ends of each cable between switches that is gone, in order. Nothing if anything else has
/// changed that an engine could see.
std::optional<std::vector<LinkIndex>> links_lost(const Fabric& before, const Fabric& after);

/// For two fabrics that differ only so: whether names in files mean the same parts in both.
bool are_named_alike(const Fabric& one, const Fabric& other);

}  // namespace ibweave
