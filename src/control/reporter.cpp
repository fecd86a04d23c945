#include "control/reporter.hpp"

#include <fmt/ranges.h>

#include "drain/sharp.hpp"
#include "jobs/job_pace.hpp"
#include "metrics/balance.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_causes_named = 4;
constexpr std::ptrdiff_t most_faults_kept = 16;

std::uint64_t count_entries(const Fabric& fabric, const LidMap& lids) {
    std::uint64_t entries = 0;
    for (EndpointIndex port = 0; port < fabric.endpoint_count(); ++port)
        entries += std::uint64_t{lids.block(port).size} * fabric.switch_count();
    return entries;
}

Status::Change describe_change(const Rollout& rollout, std::span<const std::string> causes,
                               double seconds) {
    const std::optional<Update>& update = rollout.update();
    const StageFigures total = total_of(figures_of(rollout.stages()));
    return {.time = seconds_since_1970(),
            .cause = causes.empty() ? "what the switches held, or the groups"
                                    : fmt::format("{}", fmt::join(causes, "; ")),
            .entries = update ? update->transition.rewrites.entries
                              : count_entries(rollout.sweep().fabric(), rollout.sweep().lids()),
            .stages = update ? rollout.stages().size() : 1,
            .blanked = total.blanked,
            .seconds = seconds,
            .trees_cut = total.trees_cut};
}

void add_stages(std::span<const StageFigures> stages, Status::Change& change) {
    const StageFigures total = total_of(stages);
    change.entries += total.entries;
    change.stages += stages.size();
    change.blanked += total.blanked;
    change.trees_cut += total.trees_cut;
}

Notices standing_warnings(const Fabric& fabric, const DrainRecord& drains, const Census& census) {
    Notices warnings;
    for (const std::string& name : drains.lapsed)
        warnings.emplace_back(
            Notice::DrainLapsed,
            fmt::format("the policy lists {}, but another master has put it back into service, "
                        "where it stays; do not pull it, but drain or undrain it",
                        quote(name)));
    if (!census.too_few_uplinks().empty())
        warnings.emplace_back(Notice::FewUplinks,
                              "under half of the uplinks are in service: " +
                                  describe_too_few(fabric, census.too_few_uplinks()));
    return warnings;
}

}  // namespace

Status::Tables describe_tables(const Sweep& sweep) {
    const Balance balance = measure_balance(sweep.scene().request, sweep.lfts().usable->lfts);
    return {std::string(sweep.lfts().engine->name()), sweep.fabric().switch_count(),
            sweep.fabric().host_count(), balance.most_routes, balance.lower_bound};
}

std::vector<Status::Job> describe_jobs(const Sweep& sweep) {
    std::vector<Status::Job> described;
    const std::span<const Job> jobs = sweep.scene().traffic.jobs;
    if (jobs.empty()) return described;
    const Request& request = sweep.scene().request;
    const std::vector<JobPace> paces =
        measure_jobs(request, sweep.lfts().usable->lfts, jobs, sweep.steering());
    for (std::size_t index = 0; index < jobs.size(); ++index) {
        if (!jobs[index].spans_switches) continue;
        const Pace& worst = paces[index].worst();
        described.push_back({.name = jobs[index].name,
                             .nodes = jobs[index].node_count,
                             .limit = describe_limit(request.fabric, jobs, worst),
                             .is_slow = worst.is_slow()});
        for (const JobPattern pattern : job_patterns)
            described.back().paces[pattern] = paces[index].patterns[pattern].share;
    }
    return described;
}

/// One more than is named is kept, to show that there were others.
void Reporter::note_start(const std::vector<std::string>& causes) {
    if (earlier_stages_.empty() && stages_before_the_wait_.empty()) stopwatch_.lap();
    for (const std::string& cause : causes) {
        if (causes_.size() <= most_causes_named)
            causes_.push_back(causes_.size() < most_causes_named ? cause : "and more");
    }
}

void Reporter::note_commit(const Rollout& rollout) {
    std::ranges::copy(std::exchange(stages_before_the_wait_, {}),
                      std::back_inserter(earlier_stages_));
    const Sweep& sweep = rollout.sweep();
    const std::pair choice(sweep.lfts().engine, sweep.unicast().vls.count);
    if (std::exchange(last_choice_, choice) != choice)
        log_(Notice::Information,
             fmt::format("topology: {}; lanes: {}; engine {}: {}", sweep.describe_topology(),
                         choice.second, choice.first->name(), sweep.lfts().reason));
    if (const std::optional<Transition> transition = rollout.transition())
        log_(Notice::Information, describe_rewrites(*transition));
}

void Reporter::note_faults(const std::vector<std::string>& parts, double seconds, bool is_at_trap) {
    board_.update([&](Status& status) {
        Status::FaultTotal& total = is_at_trap ? status.repaired_at_trap : status.repaired_by_sweep;
        for (const std::string& part : parts) {
            status.faults.push_back({seconds_since_1970(), part, seconds, is_at_trap});
            total = {total.count + 1, total.seconds + seconds};
        }
        if (std::ssize(status.faults) > most_faults_kept)
            status.faults.erase(status.faults.begin(), status.faults.end() - most_faults_kept);
    });
}

void Reporter::note_wait(const Rollout& rollout, double seconds) {
    const std::size_t left = rollout.stages_left().size();
    stages_before_the_wait_ = figures_of(rollout.stages().first(rollout.stages().size() - left));
    board_.update([&](Status& status) { status.stages_left = left; });
    log_(Notice::Information,
         fmt::format("stage {} of {} waits {:.3f} s for the packets in flight",
                     rollout.stages().size() - left + 1, rollout.stages().size(), seconds));
}

void Reporter::note_failure() {
    drains_logged_.clear();
    board_.update([](Status& status) { status.stages_left = 0; });
}

Status Reporter::note_success(const Rollout& rollout, const Mfts& foreign_trees,
                              const DrainRecord& record, const Census& census) {
    const std::vector<StageFigures> stages = figures_of(rollout.stages());
    if (!stages.empty())
        log_(total_of(stages).safety == TransitionSafety::Unsafe ? Notice::UnsafeTransition
                                                                 : Notice::Information,
             "written in " + describe_stages(stages));
    const std::vector<std::string> causes = std::exchange(causes_, {});
    stages_before_the_wait_.clear();
    if (rollout.changes_tables() || !earlier_stages_.empty()) {
        last_change_ = describe_change(rollout, causes, stopwatch_.lap());
        add_stages(std::exchange(earlier_stages_, {}), *last_change_);
        ++changes_;
    }
    board_.update([](Status& status) { status.stages_left = 0; });
    Status report{.changes = changes_, .last_change = last_change_};

    const Fabric& fabric = rollout.sweep().fabric();
    std::vector<Drain> drains = rollout.sweep().drains();
    check_against_trees(fabric, foreign_trees, drains);
    report.drains = report_drains(fabric, drains, record);
    report.lapsed_drains = record.lapsed;
    report.gone_leaves = census.gone_leaves();
    report.gone_hosts = census.gone_hosts();
    warn(standing_warnings(fabric, record, census));
    return report;
}

/// The board needs each in every sweep, and the log only once.
void Reporter::warn(Notices warnings) {
    for (const auto& warning : warnings) {
        if (std::ranges::count(warnings_logged_, warning) > 0)
            board_.note(warning.first, warning.second);
        else
            log_(warning.first, warning.second);
    }
    warnings_logged_ = std::move(warnings);
}

std::vector<Status::Drain> Reporter::report_drains(const Fabric& fabric,
                                                   std::span<const Drain> drains,
                                                   const DrainRecord& record) {
    std::map<std::string, DrainSource> sources;
    for (const StoredDrain& drain : record.asked) sources[drain.name] = drain.source;
    std::map<std::string, std::string> earlier = std::exchange(drains_logged_, {});
    std::vector<Status::Drain> reported;
    for (const Drain& drain : drains) {
        const std::string& line = drains_logged_[drain.name] = describe(drain);
        const std::string warning = sharp_warning(fabric, drain);
        const DrainSource source = sources[drain.name];
        reported.push_back({drain.name, std::string(to_string(drain.state)), line, warning,
                            std::string(to_string(source))});
        if (earlier[drain.name] == line) continue;
        if (source == DrainSource::FormerMaster)
            log_(Notice::DrainInherited,
                 fmt::format("a former master has drained {}, which the policy does not list; it "
                             "stays out of service until ibweave undrain ends that",
                             drain.part.empty() ? quote(drain.name) : drain.part));
        log_(is_done(drain) ? Notice::Information : Notice::DrainNotDone, line);
        if (!warning.empty()) log_(Notice::SharpTreesStay, warning);
    }
    for (const auto& [name, line] : earlier) {
        if (!drains_logged_.contains(name))
            log_(Notice::Information, fmt::format("the drain of {} has ended", quote(name)));
    }
    return reported;
}

}  // namespace ibweave
