#pragma once

#include "drain/uplinks.hpp"
#include "formats/state/state_file.hpp"
#include "formats/state/status_file.hpp"
#include "plan/epoch.hpp"

namespace ibweave {

/// Keeps the roster, and so knows what the subnet has lost.
class Census {
public:
    void resume(const std::optional<StoredState>& stored);

    /// The next fabric is taken for whole.
    void start_anew();

    void take(const Sweep& sweep);

    const Roster& roster() const { return roster_; }

    // Of the last sweep that was taken.
    const std::vector<UplinkCount>& too_few_uplinks() const { return too_few_; }
    Status::Gone gone_leaves() const;
    Status::Gone gone_hosts() const;

private:
    void note_gone_hosts(const Sweep& sweep);

    Roster roster_;
    std::shared_ptr<const Fabric> fabric_;
    std::optional<LidMap> lids_;
    std::vector<UplinkCount> too_few_;
};

}  // namespace ibweave
