#include "control/supervisor.hpp"

namespace ibweave {

Supervisor::Supervisor(const std::filesystem::path& directory, std::string writer, const Log& sink,
                       Algorithms algorithms)
    : directory_(directory),
      board_(std::make_shared<StatusBoard>(std::move(writer))),
      log_(filing_log(sink, StatusBoard::About::PresentSweep)),
      controller_(log_, std::move(algorithms)),
      cache_(directory, board_, log_),
      policy_(*board_, log_),
      jobs_(*board_, log_),
      cables_(log_),
      reporter_(*board_, log_),
      improver_(filing_log(sink, StatusBoard::About::LastSweep)),
      chores_(controller_, filing_log(sink, StatusBoard::About::LastSweep)) {}

Log Supervisor::filing_log(const Log& sink, StatusBoard::About about) const {
    return [sink, about, board = board_](Notice notice, const std::string& line) {
        sink(notice, line);
        board->note(notice, line, about);
    };
}

void Supervisor::follow_files(const LiveOptions& options) {
    policy_.follow(options.policy_file);
    jobs_.follow(options.jobs_file);
    const std::string jobs_file =
        options.jobs_file.empty() ? "" : std::filesystem::absolute(options.jobs_file);
    board_->update([&](Status& status) { status.jobs_file = jobs_file; });
}

std::optional<StoredState> Supervisor::load_state(std::optional<Guid> sm_port) {
    policy_.set_default(directory_ / cache_file_name("policy", sm_port));
    return cache_.load(sm_port);
}

void Supervisor::take_charge(std::optional<StoredState> stored, LastMaster last) {
    const bool is_foreign = stored && stored->sm && stored->sm->author != cache_.author();
    if (stored) policy_.resume(*stored, is_foreign);
    drains_.resume(stored, is_foreign ? DrainLedger::Author::Another : DrainLedger::Author::ThisSm,
                   last);
    census_.resume(stored);
    controller_.resume(stored ? epoch_of(std::move(stored->state)) : Epoch{});
    cables_.forget_fabric();
    improver_.forget();
    confirmed_jobs_.reset();
    reporter_.note_takeover();
}

Proposal Supervisor::propose(const Observation& observation, const CableEnds& bounced,
                             const LiveOptions& options) {
    chores_.cancel();
    Intent intent{.settings = options.settings, .is_awaited = true};
    std::vector<std::string> causes;
    policy_.apply(intent, causes);
    if (drains_.is_resuming())
        drains_.take_over(observation, controller_.epoch().state().get(), policy_.drains());
    intent.drains = drains_.decide(observation, policy_.drains(), causes);
    if (policy_.accepts_losses()) census_.start_anew();
    jobs_.apply(intent, causes);
    may_improve_jobs_ = options.improve_jobs;
    is_rebalancing_ |= intent.rebalance;
    intent.damped = cables_.observe(observation.survey.fabric, bounced, options.flap_hold, causes);
    intent.ready_job_routes = improver_.take(observation, intent);
    if (const auto& ready = intent.ready_job_routes)
        causes.emplace_back(ready->gain ? "better routes for the jobs" : "the jobs");
    reporter_.note_start(causes);
    last_intent_ = intent;
    last_intent_.rebalance = false;
    last_intent_.ready_job_routes = nullptr;
    return controller_.propose(observation, intent);
}

void Supervisor::note_improvement(const Sweep& sweep) {
    const std::shared_ptr<const ReadyJobRoutes>& ready = sweep.scene().ready_job_routes;
    if (!ready || !ready->gain || ready->own != sweep.lfts().own) return;
    improver_.note_move();
    log_(Notice::Information, fmt::format("other routes make the running jobs up to {:.0f}% faster",
                                          100 * (*ready->gain - 1)));
}

/// A restart that changes nothing gives no cause to move a job.
void Supervisor::look_after_jobs(const Rollout& rollout) {
    const std::shared_ptr<const JobList>& jobs = rollout.sweep().scene().settings.jobs;
    const auto earlier = std::exchange(confirmed_jobs_, jobs);
    const bool has_changed = !rollout.update() ||
                             rollout.update()->transition.rewrites.entries > 0 ||
                             (earlier && jobs && !are_the_same(earlier.get(), jobs.get()));
    improver_.follow(rollout.shared_sweep(),
                     {.has_changed = has_changed,
                      .is_allowed = may_improve_jobs_,
                      .is_asked_for = std::exchange(is_rebalancing_, false)});
}

Proposal Supervisor::propose_repair(const Observation& observation, const LiveOptions& options) {
    chores_.cancel();
    improver_.forget();
    std::vector<std::string> causes;
    cables_.observe(observation.survey.fabric, {}, options.flap_hold, causes);
    reporter_.note_start(causes);
    return controller_.propose(observation, last_intent_);
}

double Supervisor::note_repair(std::chrono::steady_clock::time_point trap, bool is_at_trap) {
    const std::chrono::duration<double> outage = std::chrono::steady_clock::now() - trap;
    reporter_.note_faults(cables_.take_losses(), outage.count(), is_at_trap);
    return outage.count();
}

/// An SM that stops meanwhile has to know where the stages lead.
void Supervisor::note_wait(const Rollout& rollout, double seconds) {
    save_state();
    reporter_.note_wait(rollout, seconds);
    cache_.publish_now();
}

Rollout& Supervisor::commit(Proposal proposal) {
    Rollout& rollout = controller_.commit(std::move(proposal));
    policy_.note_rebalance_as_done();
    drains_.note_commit(rollout.sweep());
    withdraw_broken_promises();
    note_improvement(rollout.sweep());
    reporter_.note_commit(rollout);
    return rollout;
}

/// Traffic comes back to a part with the first stage, long before the sweep is shown.
void Supervisor::withdraw_broken_promises() {
    std::set<std::string> done;
    for (const StoredDrain& drain : drains_.record().asked) {
        if (drain.is_done) done.insert(drain.name);
    }
    board_->update([&](Status& status) {
        std::erase_if(status.drains, [&](const Status::Drain& drain) {
            return drain.state == to_string(Drain::State::Drained) && !done.contains(drain.name);
        });
    });
    cache_.publish_now();
}

void Supervisor::confirm(const Rollout& rollout, Status::State state, const Mfts* foreign_trees) {
    cables_.take_losses();
    drains_.note_confirmation(rollout.sweep());
    census_.take(rollout.sweep());
    save_state();
    Status report = reporter_.note_success(
        rollout, foreign_trees != nullptr ? *foreign_trees : Mfts{}, drains_.record(), census_);
    report.state = state;
    report.policy_time = policy_.stamp().changed;
    report.jobs_time = jobs_.confirm(rollout.sweep().scene().fabric);
    if (rollout.sweep().lfts().jobs.are_some_left) report.jobs_time = 0;
    look_after_jobs(rollout);
    report.damped = cables_.describe_damped(rollout.sweep());
    board_->end_sweep(rollout.changes_tables());
    // Under another SM each sweep starts from tables that were read, for which nothing is prepared.
    chores_.post(std::bind_front(&Supervisor::show, this, std::move(report), rollout.shared_sweep(),
                                 failures_.load()),
                 rollout.review(), foreign_trees == nullptr);
}

/// A later sweep may have failed while the tables were being measured.
void Supervisor::show(const Status& report, const std::shared_ptr<const Sweep>& sweep,
                      std::uint64_t failures) {
    // Joins come just now, and should not have to compete with both threads.
    cache_.await_writes(std::chrono::seconds(1));
    const Status::Tables tables = describe_tables(*sweep);
    const std::vector<Status::Job> jobs = describe_jobs(*sweep);
    board_->update([&](Status& status) {
        if (failures == failures_) status.state = report.state;
        status.policy_time = report.policy_time;
        status.jobs_time = std::max(status.jobs_time, report.jobs_time);
        status.changes = report.changes;
        status.last_change = report.last_change;
        status.tables = tables;
        status.drains = report.drains;
        status.lapsed_drains = report.lapsed_drains;
        status.gone_leaves = report.gone_leaves;
        status.gone_hosts = report.gone_hosts;
        status.damped = report.damped;
        status.jobs = jobs;
    });
    cache_.publish_now();
}

void Supervisor::give_up(Status::State state) {
    ++failures_;
    improver_.forget();
    if (state == Status::State::Unfinished) save_state();
    if (state != Status::State::Stopped) board_->end_sweep(false);
    board_->set_state(state);
    reporter_.note_failure();
}

void Supervisor::save_state() {
    if (controller_.rollout() != nullptr)
        cache_.save(controller_.epoch(), policy_.rebalance(), drains_.record(), census_.roster());
}

}  // namespace ibweave
