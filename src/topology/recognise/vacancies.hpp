#pragma once

#include <optional>

#include "fabric/fabric.hpp"

namespace ibweave {

/// If the fabric is a tree of equal leaves with at most a quarter of their free ports taken: the
/// same with a host on every one of those ports. Its switches keep their indices.
std::optional<Fabric> with_all_hosts_booted(const Fabric& fabric);

/// For such a tree: whether its hosts look like the first of many, and not like all that a small
/// cluster on large switches has.
bool is_evidently_booting(const Fabric& fabric);

}  // namespace ibweave
