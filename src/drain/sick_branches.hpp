#pragma once

#include "drain/usable_fabric.hpp"
#include "tables/read_tables.hpp"

namespace ibweave {

/// Takes one group into the usable fabric and its tree back, with the members on sick switches.
class SickBranches {
public:
    /// `read` may be null if no switch is sick. `usable` must outlive this.
    SickBranches(const UsableFabric& usable, const ReadTables* read, const Group& group);

    const Group& usable_group() const { return usable_group_; }
    MulticastTree extend(MulticastTree tree) const;

private:
    void add_branch(const SickSwitch& sick, const Group& group, const MulticastTree& installed);
    void add_stand_in(SwitchIndex at, bool sends);

    const UsableFabric& usable_;
    Group usable_group_;
    MulticastTree stand_ins_;
    MulticastTree branches_;
};

}  // namespace ibweave
