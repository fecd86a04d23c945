#include "jobs/job_traffic.hpp"

#include <algorithm>
#include <numeric>

namespace ibweave {

namespace {

constexpr std::size_t most_jobs_routed_to_a_port = 16;
constexpr double most_weight = 100;

}  // namespace

JobTraffic::JobTraffic(const LoadModel& model, std::span<const Job> jobs,
                       const PathSelection* steering)
    : model_(model), first_user_(number(model.lids.highest()) + 2) {
    const double lightest =
        jobs.empty() ? 1 : std::ranges::min_element(jobs, {}, &Job::weight)->weight;
    jobs_.reserve(jobs.size());
    for (const Job& job : jobs) {
        jobs_.emplace_back(model_, job, model.lids.lmc() > 0 ? steering : nullptr);
        weights_.push_back(static_cast<float>(std::min(job.weight / lightest, most_weight)));
        is_routed_.push_back(job.spans_switches);
    }
    find_users();
}

JobTraffic::JobTraffic(const JobTraffic& all, const std::function<bool(EndpointIndex)>& is_left_out)
    : model_(all.model_),
      jobs_(all.jobs_),
      weights_(all.weights_),
      is_routed_(all.is_routed_),
      first_user_(all.first_user_.size()) {
    for (JobParcels& job : jobs_) job.leave_out(is_left_out);
    find_users();
}

/// A port that has no LID has no user, as no route leads there.
void JobTraffic::find_users() {
    for (const JobParcels& job : jobs_) {
        for (const JobParcels::Receiver& receiver : job.receivers())
            first_user_[number(receiver.lid) + 1] += receiver.lid != no_lid ? 1 : 0;
    }
    std::partial_sum(first_user_.begin(), first_user_.end(), first_user_.begin());
    users_.resize(first_user_.back());
    std::vector<std::uint32_t> count(first_user_.size());
    for (std::uint32_t job = 0; job < size(); ++job) {
        for (const JobParcels::Receiver& receiver : jobs_[job].receivers()) {
            if (receiver.lid == no_lid) continue;
            const std::uint32_t place = count[number(receiver.lid)]++;
            users_[first_user_[number(receiver.lid)] + place] = {job, &receiver};
            if (place >= most_jobs_routed_to_a_port) is_routed_[job] = false;
        }
    }
}

std::uint64_t JobTraffic::pairs() const {
    std::uint64_t pairs = 0;
    for (const JobParcels& job : jobs_) {
        std::size_t most_users = 1;
        for (const JobParcels::Receiver& receiver : job.receivers())
            most_users = std::max(most_users, users(receiver.lid).size());
        pairs += most_users * job.pairs();
    }
    return pairs;
}

}  // namespace ibweave
