#include "operation/jobs_source.hpp"

#include <fmt/format.h>

#include <set>

#include "formats/config/jobs_file.hpp"
#include "formats/text/line_reader.hpp"
#include "support/errors.hpp"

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

std::shared_ptr<const JobList> JobsSource::reload(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    confirmed_fabric_.reset();
    stamp_ = file_.mark_as_read(path_ = path);
    board_.forget(Notice::JobsRefused);
    is_refused_ = false;
    try {
        list_ =
            path.empty() ? nullptr : std::make_shared<const JobList>(read_file(path, read_jobs));
    } catch (const std::exception& error) {
        is_refused_ = true;
        log_(Notice::JobsRefused,
             fmt::format("the last good jobs stay in force: {}", error.what()));
    }
    return list_;
}

void JobsSource::confirm(std::shared_ptr<const Fabric> fabric) {
    const std::scoped_lock lock(mutex_);
    if (is_refused_) return;
    confirmed_fabric_ = std::move(fabric);
    board_.update([&](Status& status) { status.jobs_time = stamp_.changed; });
}

bool JobsSource::calls_for_a_sweep() {
    if (!file_.poll()) return false;
    const std::scoped_lock lock(mutex_);
    const FileStamp stamp = stamp_of(path_);
    if (needs_other_tables(path_)) return true;
    board_.update([&](Status& status) { status.jobs_time = stamp.changed; });
    return false;
}

/// A sweep reports a bad file.
bool JobsSource::needs_other_tables(const std::string& path) const {
    if (!confirmed_fabric_ || !list_) return true;
    try {
        const JobList fresh = read_file(path, read_jobs);
        return fresh.storage != list_->storage || jobs_that_matter(*confirmed_fabric_, fresh) !=
                                                      jobs_that_matter(*confirmed_fabric_, *list_);
    } catch (const InputError&) {
        return true;
    }
}

}  // namespace ibweave
