#include "jobs/job_routing.hpp"

#include <algorithm>

#include "jobs/storage.hpp"

namespace ibweave {

KnownTraffic::KnownTraffic(const Fabric& fabric, const JobList* list)
    : jobs(list != nullptr ? find_jobs(fabric, *list) : std::vector<Job>()),
      storage(find_storage(fabric, list)),
      unknown_storage(list != nullptr ? warn_of_unknown_storage(fabric, *list) : std::nullopt) {}

bool KnownTraffic::matters() const {
    return !storage.empty() || std::ranges::any_of(jobs, &Job::spans_switches);
}

Lfts route_known_traffic(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                         const KnownTraffic& traffic, const PlacedJobs* placed) {
    if (traffic.storage.empty()) return balance_jobs(model, steps, base, traffic.jobs, placed);
    return balance_jobs(model, steps, balance_storage(model, steps, base, traffic.storage),
                        traffic.jobs, placed);
}

}  // namespace ibweave
