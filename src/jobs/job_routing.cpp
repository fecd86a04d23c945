#include "jobs/job_routing.hpp"

#include "jobs/storage.hpp"

namespace ibweave {

Lfts route_known_traffic(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                         const KnownTraffic& traffic, const PlacedJobs* placed) {
    if (traffic.storage.empty()) return balance_jobs(model, steps, base, traffic.jobs, placed);
    return balance_jobs(model, steps, balance_storage(model, steps, base, traffic.storage),
                        traffic.jobs, placed);
}

}  // namespace ibweave
