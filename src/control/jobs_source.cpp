#include "control/jobs_source.hpp"

#include <set>

#include "demand/jobs.hpp"

namespace ibweave {

namespace {

/// All jobs with a warning count as one more, so that the log gets the first.
std::set<JobId> jobs_that_matter(const Fabric& fabric, const JobList& list) {
    std::set<JobId> ids;
    for (const Job& job : find_jobs(fabric, list)) {
        if (job.spans_switches) ids.insert(job.id);
        if (!job.warnings.empty()) ids.insert(JobId{});
    }
    return ids;
}

}  // namespace

void JobsSource::apply(Intent& intent, std::vector<std::string>& causes) {
    const std::scoped_lock lock(mutex_);
    const auto earlier = std::exchange(in_force_, {file_.take()}).reading.content;
    const auto& [list, stamp, error] = in_force_.reading;
    intent.settings.jobs = list;
    board_.forget(Notice::JobsRefused);
    if (!error.empty()) log_(Notice::JobsRefused, "the last good jobs stay in force: " + error);
    if (are_the_same(list.get(), earlier.get())) return;
    causes.emplace_back("the jobs");
    if (list)
        log_(Notice::Information, fmt::format("routing for {} jobs and {} storage nodes",
                                              list->jobs.size(), list->storage.size()));
}

std::uint64_t JobsSource::confirm(std::shared_ptr<const Fabric> fabric) {
    const std::scoped_lock lock(mutex_);
    if (!in_force_.reading.error.empty()) return 0;
    in_force_.fabric = std::move(fabric);
    return in_force_.reading.stamp.changed;
}

/// A sweep reports a bad file.
bool JobsSource::calls_for_a_sweep() {
    std::unique_lock lock(mutex_);
    const auto news = file_.take_news();
    const auto [reading, fabric] = in_force_;
    lock.unlock();
    if (!news) return false;
    if (!fabric || !reading.content || !news->content || !news->error.empty() ||
        news->content->storage != reading.content->storage ||
        jobs_that_matter(*fabric, *news->content) != jobs_that_matter(*fabric, *reading.content))
        return true;
    board_.update([&](Status& status) { status.jobs_time = news->stamp.changed; });
    return false;
}

}  // namespace ibweave
