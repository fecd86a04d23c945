#pragma once

#include "commands.hpp"
#include "network/tree_routing.hpp"
#include "tables/lid_map.hpp"

#include <memory>

namespace ibweave {

/// One of simulate's schemes for k-ary n-trees, with the faults that the user has named.
class TreeScheme {
public:
    static bool is_tolerant(const std::string& name) { return name.starts_with("fault-tolerant"); }
    static bool exists(const std::string& name) {
        return is_tolerant(name) || name.starts_with("hwm") || name == "kary-mlid";
    }

    /// Throws RoutingError if the fabric is no whole k-ary n-tree, and InputError for a bad name.
    TreeScheme(std::string name, const Fabric& fabric, const LidMap& lids,
               const SimulateOptions& options);

    /// With the spare hardware, if the scheme has that.
    const Fabric& fabric() const { return fabric_; }
    /// The scheme must outlive it.
    std::shared_ptr<const Routing> routing_for(const std::vector<Group>& groups) const;

private:
    std::string name_;
    MportTree tree_;
    Fabric fabric_;
    std::vector<Failure> failures_;
};

}  // namespace ibweave
