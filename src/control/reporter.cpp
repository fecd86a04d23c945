#include "control/reporter.hpp"

#include <fmt/ranges.h>

#include "control/status_board.hpp"
#include "drain/sharp.hpp"
#include "jobs/job_pace.hpp"
#include "metrics/balance.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_causes_named = 4;

std::uint64_t count_entries(const Fabric& fabric, const LidMap& lids) {
    std::uint64_t entries = 0;
    for (EndpointIndex port = 0; port < fabric.endpoint_count(); ++port)
        entries += std::uint64_t{lids.block(port).size} * fabric.switch_count();
    return entries;
}

Status::Change describe_change(const Rollout& rollout, std::span<const std::string> causes,
                               double seconds) {
    const std::optional<Update>& update = rollout.update();
    return {.time = seconds_since_1970(),
            .cause = causes.empty() ? "what the switches held, or the groups"
                                    : fmt::format("{}", fmt::join(causes, "; ")),
            .entries = update ? update->transition.rewrites.entries
                              : count_entries(rollout.sweep().fabric(), rollout.sweep().lids()),
            .stages = update ? rollout.stages().size() : 1,
            .blanked = total_of(figures_of(rollout.stages())).blanked,
            .seconds = seconds};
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
    const std::vector<JobPace> paces = measure_jobs(request, sweep.lfts().usable->lfts, jobs);
    for (std::size_t index = 0; index < jobs.size(); ++index) {
        const auto& [flows, all_to_all, links] = paces[index];
        if (jobs[index].spans_switches)
            described.push_back(
                {jobs[index].name, jobs[index].node_count, flows.share, all_to_all.share,
                 describe_limit(request.fabric, jobs,
                                flows.share < all_to_all.share ? flows : all_to_all)});
    }
    return described;
}

/// One more than is named is kept, to show that there were others.
void Reporter::note_start(const std::vector<std::string>& causes) {
    stopwatch_.lap();
    for (const std::string& cause : causes) {
        if (causes_.size() <= most_causes_named)
            causes_.push_back(causes_.size() < most_causes_named ? cause : "and more");
    }
}

void Reporter::note_commit(const Rollout& rollout) {
    const Sweep& sweep = rollout.sweep();
    const std::pair choice(sweep.lfts().engine, sweep.unicast().vls.count);
    if (std::exchange(last_choice_, choice) != choice)
        log_(Notice::Information,
             fmt::format("topology: {}; lanes: {}; engine {}: {}", sweep.describe_topology(),
                         choice.second, choice.first->name(), sweep.lfts().reason));
    if (const std::optional<Transition> transition = rollout.transition())
        log_(Notice::Information, describe_rewrites(*transition));
}

Status Reporter::note_success(const Rollout& rollout, const Mfts& foreign_trees) {
    const std::vector<StageFigures> stages = figures_of(rollout.stages());
    if (!stages.empty())
        log_(total_of(stages).safety == TransitionSafety::Unsafe ? Notice::UnsafeTransition
                                                                 : Notice::Information,
             "written in " + describe_stages(stages));
    const std::vector<std::string> causes = std::exchange(causes_, {});
    if (rollout.changes_tables()) {
        last_change_ = describe_change(rollout, causes, stopwatch_.lap());
        ++changes_;
    }
    Status report{.changes = changes_, .last_change = last_change_};

    const Fabric& fabric = rollout.sweep().fabric();
    std::vector<Drain> drains = rollout.sweep().drains();
    check_against_trees(fabric, foreign_trees, drains);
    log_drains(fabric, drains);
    for (const Drain& drain : drains)
        report.drains.push_back({drain.name, std::string(to_string(drain.state)), describe(drain),
                                 sharp_warning(fabric, drain)});
    return report;
}

void Reporter::log_drains(const Fabric& fabric, std::span<const Drain> drains) {
    std::map<std::string, std::string> earlier = std::exchange(drains_logged_, {});
    for (const Drain& drain : drains) {
        const std::string& line = drains_logged_[drain.name] = describe(drain);
        if (earlier[drain.name] == line) continue;
        log_(is_done(drain) ? Notice::Information : Notice::DrainNotDone, line);
        if (const std::string warning = sharp_warning(fabric, drain); !warning.empty())
            log_(Notice::SharpTreesStay, warning);
    }
    for (const auto& [name, line] : earlier) {
        if (!drains_logged_.contains(name))
            log_(Notice::Information, fmt::format("the drain of {} has ended", quote(name)));
    }
}

}  // namespace ibweave
