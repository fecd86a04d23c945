#include "operation/supervisor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "drain/sharp.hpp"
#include "fabric/differences.hpp"
#include "formats/text/line_reader.hpp"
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

}  // namespace

Supervisor::Supervisor(SubnetDriver& subnet, const LiveOptions& options, StateKeeper& state,
                       StatusBoard& board, Log log)
    : subnet_(subnet),
      options_(options),
      state_(state),
      board_(board),
      log_(std::move(log)),
      jobs_(board, log_) {}

bool Supervisor::has_a_hold_ended() {
    Clock::time_point release = next_release_;
    return Clock::now() >= release &&
           next_release_.compare_exchange_strong(release, Clock::time_point::max());
}

void Supervisor::route(Fabric fabric, LidMap lids, const std::optional<HeldTables>& held,
                       PoorCables poor, const CableEnds& bounced) {
    stopwatch_.lap();
    if (const Status::State state = board_.state();
        state == Status::State::Starting || state == Status::State::Standby) {
        last_fabric_.reset();
        causes_ = {"taking charge"};
    }
    subnet_.adjust_to(options_.settings);
    reload_policy();
    reload_jobs();
    if (last_fabric_) note_differences(fabric, bounced);
    add_held_cables(poor.unreliable);
    subnet_.avoid(std::move(poor));
    try {
        subnet_.route_unicast(std::move(fabric), std::move(lids), held);
    } catch (...) {
        last_fabric_ = subnet_.last_fabric();
        throw;
    }
    last_fabric_ = subnet_.last_fabric();
}

void Supervisor::reload_policy() {
    const std::string& path = options_.policy_file;
    policy_stamp_ = policy_file_.mark_as_read(path);
    board_.forget(Notice::PolicyRefused);
    Policy fresh;
    try {
        if (!path.empty()) fresh = read_file(path, read_policy);
    } catch (const std::exception& error) {
        log_(Notice::PolicyRefused,
             fmt::format("the last good policy stays in force: {}", error.what()));
        if (!std::exchange(has_policy_, true)) keep_drains_of_the_state();
        return;
    }
    has_policy_ = true;
    if (!path.empty() && state_.is_raised(fresh.rebalance)) {
        subnet_.ask_for_rebalance();
        note_cause("a rebalance");
    }
    if (fresh == policy_) return;
    if (fresh.drains != policy_.drains) note_cause("the policy's drains");
    policy_ = std::move(fresh);
    subnet_.ask_for_drains(policy_.drains);
    log_(Notice::Information,
         fmt::format("policy {} is in force, with {} rules and {} drains", quote(path),
                     policy_.rules.size(), policy_.drains.size()));
}

/// A bad file at the start must not send traffic back to a part that someone is about to pull.
void Supervisor::keep_drains_of_the_state() {
    policy_.drains = state_.drains();
    subnet_.ask_for_drains(policy_.drains);
}

void Supervisor::reload_jobs() {
    const std::shared_ptr<const JobList> earlier = subnet_.settings().jobs;
    const std::shared_ptr<const JobList> list = jobs_.reload(options_.jobs_file);
    subnet_.set_jobs(list);
    if (list == earlier || (list && earlier && *list == *earlier)) return;
    note_cause("the jobs");
    if (list)
        log_(Notice::Information, fmt::format("routing for {} jobs and {} storage nodes",
                                              list->jobs.size(), list->storage.size()));
}

void Supervisor::note_differences(const Fabric& fabric, const CableEnds& bounced) {
    for (const Difference& difference : differences(*last_fabric_, fabric)) {
        if (difference.kind == "renamed") continue;
        log_(Notice::Information, describe(difference));
        note_cause(describe(difference));
    }
    const Clock::time_point now = Clock::now();
    for (const FlapDamper::Record& record :
         damper_.observe(*last_fabric_, fabric, bounced, options_.flap_hold, now)) {
        log_(Notice::CableFlaps,
             fmt::format(
                 "cable {} has flapped {} times, and is held out for {} s unless hosts need it",
                 record.name, record.flaps,
                 std::chrono::round<std::chrono::seconds>(record.release - now).count()));
    }
}

void Supervisor::add_held_cables(CableEnds& poor) {
    const Clock::time_point now = Clock::now();
    for (const auto& [end, record] : std::exchange(held_, damper_.held(now))) {
        if (held_.contains(end) || record.release > now) continue;
        const std::string line = fmt::format("the hold on cable {} has ended", record.name);
        log_(Notice::Information, line);
        note_cause(line);
    }
    Clock::time_point first_release = Clock::time_point::max();
    for (const auto& [end, record] : held_) {
        poor.insert(end);
        first_release = std::min(first_release, record.release);
    }
    next_release_ = first_release;
}

/// One more than is named is kept, to show that there were others.
void Supervisor::note_cause(std::string cause) {
    if (causes_.size() <= most_causes_named)
        causes_.push_back(causes_.size() < most_causes_named ? std::move(cause) : "and more");
}

void Supervisor::confirm(Status::State state, const Mfts& foreign_trees) {
    const bool has_changed = !subnet_.chosen().update || !subnet_.stages().empty();
    const bool is_news = has_changed || !causes_.empty();
    const Status::Change change = describe_change();
    std::vector<Drain> drains = subnet_.drains();
    check_against_trees(subnet_.fabric(), foreign_trees, drains);
    log_drains(drains);
    const std::optional<Status::Tables> tables =
        is_news ? std::optional(describe_tables()) : std::nullopt;
    std::vector<Status::Job> jobs = describe_jobs();
    board_.update([&](Status& status) {
        status.state = state;
        status.jobs = std::move(jobs);
        status.policy_time = policy_stamp_.changed;
        if (tables) status.tables = tables;
        if (has_changed) status.last_change = change;
        status.changes += has_changed ? 1 : 0;
        status.damped = describe_holds();
        status.drains.clear();
        for (const Drain& drain : drains)
            status.drains.push_back({drain.name, std::string(to_string(drain.state)),
                                     describe(drain), sharp_warning(subnet_.fabric(), drain)});
    });
    jobs_.confirm(last_fabric_);
    board_.end_sweep(has_changed);
}

void Supervisor::advise() {
    subnet_.advise_on_balance();
    board_.age_messages();
}

void Supervisor::give_up(Status::State state) {
    drains_logged_.clear();
    board_.set_state(state);
    board_.end_sweep(false);
}

void Supervisor::log_drains(std::span<const Drain> drains) {
    std::map<std::string, std::string> earlier = std::exchange(drains_logged_, {});
    for (const Drain& drain : drains) {
        const std::string& line = drains_logged_[drain.name] = describe(drain);
        if (earlier[drain.name] == line) continue;
        log_(is_done(drain) ? Notice::Information : Notice::DrainNotDone, line);
        if (const std::string warning = sharp_warning(subnet_.fabric(), drain); !warning.empty())
            log_(Notice::SharpTreesStay, warning);
    }
    for (const auto& [name, line] : earlier) {
        if (!drains_logged_.contains(name))
            log_(Notice::Information, fmt::format("the drain of {} has ended", quote(name)));
    }
}

Status::Change Supervisor::describe_change() {
    const std::vector<std::string> causes = std::exchange(causes_, {});
    const StageFigures total = total_of(figures_of(subnet_.stages()));
    const bool is_cold = !subnet_.chosen().update;
    return {.time = seconds_since_1970(),
            .cause = causes.empty() ? "what the switches held, or the groups"
                                    : fmt::format("{}", fmt::join(causes, "; ")),
            .entries = is_cold ? count_entries(subnet_.fabric(), subnet_.lids())
                               : entries_changed(subnet_.chosen()),
            .stages = is_cold ? 1 : subnet_.stages().size(),
            .blanked = total.blanked,
            .seconds = stopwatch_.lap()};
}

Status::Tables Supervisor::describe_tables() const {
    const Balance balance = measure_balance(subnet_.request(), subnet_.chosen().in_service().lfts);
    return {std::string(subnet_.engine().name()), subnet_.fabric().switch_count(),
            subnet_.fabric().host_count(), balance.most_routes, balance.lower_bound};
}

std::vector<Status::Job> Supervisor::describe_jobs() const {
    std::vector<Status::Job> described;
    const std::span<const Job> jobs = subnet_.jobs();
    if (jobs.empty()) return described;
    const Request& request = subnet_.request();
    const std::vector<JobPace> paces =
        measure_jobs(request, subnet_.chosen().in_service().lfts, jobs);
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

/// A cable that hosts need is not held.
std::vector<Status::Damped> Supervisor::describe_holds() const {
    std::vector<Status::Damped> holds;
    for (const auto& [end, record] : held_) {
        const LinkIndex link = find_cable_end(subnet_.fabric(), end);
        if (link == no_index || subnet_.is_in_service(link)) continue;
        const auto left = std::chrono::ceil<std::chrono::seconds>(record.release - Clock::now());
        holds.push_back({record.name, record.flaps, seconds_since_1970() + left.count()});
    }
    return holds;
}

}  // namespace ibweave
