#pragma once

#include "plan/groups/tree_table.hpp"

namespace ibweave {

/// The ports that the trees in the switches served when this SM took charge. Its SA knows none of
/// them until they join again, and until then they count as members.
class FormerMembers {
public:
    FormerMembers() = default;

    /// `stored` gives the weights and SLs that it knows.
    FormerMembers(std::shared_ptr<const Fabric> fabric, const Mfts& read,
                  const StoredTrees& stored);

    bool has(Lid lid) const { return groups_.contains(lid); }
    std::vector<Lid> mlids() const;

    /// The SA's groups with these members added, in a later `fabric`. That and this object must
    /// outlive the result.
    GroupTable added_to(const GroupTable& joined, const Fabric& fabric) const;

private:
    std::shared_ptr<const Fabric> fabric_;
    std::map<Lid, Group> groups_;
};

}  // namespace ibweave
