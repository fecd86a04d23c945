#pragma once

#include "jobs/link_load.hpp"
#include "unicast/balance/up_down_context.hpp"

namespace ibweave {

/// The routes of the running jobs and their loads, set aside for when cables are lost.
class RunningJobs {
public:
    /// `installed` has their routes, laid over `base`. All must outlive it.
    RunningJobs(const LoadModel& model, std::span<const Job> jobs, const PathSelection* steering,
                const Lfts& base, const Lfts& installed);

    /// The same over a `repaired` base, once the links are `lost` and the steps of `updown` are
    /// left. Each job keeps the routes that are still legal. Threads may call it side by side.
    Lfts mend(const UpDownContext& updown, const Lfts& repaired,
              std::span<const LinkIndex> lost) const;

private:
    class Mender;

    std::unique_ptr<const JobTraffic> traffic_;
    const Lfts& base_;
    const Lfts& installed_;
    std::vector<LinkLoad> loads_;
};

}  // namespace ibweave
