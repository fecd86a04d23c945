#include "control/supervisor.hpp"

namespace ibweave {

Supervisor::Supervisor(const std::filesystem::path& directory, std::string writer, const Log& sink,
                       Algorithms algorithms)
    : board_(std::make_shared<StatusBoard>(std::move(writer))),
      log_(filing_log(sink, StatusBoard::About::PresentSweep)),
      controller_(log_, std::move(algorithms)),
      cache_(directory, board_, log_),
      policy_(*board_, log_),
      jobs_(*board_, log_),
      cables_(log_),
      reporter_(log_),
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
}

void Supervisor::take_charge(std::optional<StoredState> stored) {
    if (stored) policy_.resume(*stored);
    controller_.resume(stored ? epoch_of(std::move(stored->state)) : Epoch{});
    cables_.forget_fabric();
    reporter_.note_start({"taking charge"});
}

Proposal Supervisor::propose(const Observation& observation, const CableEnds& bounced,
                             const LiveOptions& options) {
    chores_.cancel();
    Intent intent{options.settings};
    std::vector<std::string> causes;
    policy_.apply(intent, causes);
    jobs_.apply(intent, causes);
    intent.damped = cables_.observe(observation.survey.fabric, bounced, options.flap_hold, causes);
    reporter_.note_start(causes);
    return controller_.propose(observation, intent);
}

Rollout& Supervisor::commit(Proposal proposal) {
    Rollout& rollout = controller_.commit(std::move(proposal));
    policy_.note_rebalance_as_done();
    reporter_.note_commit(rollout);
    return rollout;
}

void Supervisor::confirm(const Rollout& rollout, Status::State state, const Mfts* foreign_trees) {
    save_state();
    Report report =
        reporter_.note_success(rollout, foreign_trees != nullptr ? *foreign_trees : Mfts{});
    board_->end_sweep(report.change.has_value());
    show([this, state, report = std::move(report), policy_time = policy_.stamp().changed,
          jobs_time = jobs_.confirm(rollout.sweep().scene().fabric),
          damped = cables_.describe_damped(rollout.sweep())] {
        const auto tables = report.is_news ? std::optional(report.measure_tables()) : std::nullopt;
        const std::vector<Status::Job> jobs = report.measure_jobs();
        board_->update([&](Status& status) {
            status.state = state;
            status.policy_time = policy_time;
            status.jobs_time = std::max(status.jobs_time, jobs_time);
            if (tables) status.tables = tables;
            if (report.change) status.last_change = report.change;
            status.changes += report.change ? 1 : 0;
            status.drains = report.drains;
            status.damped = damped;
            status.jobs = jobs;
        });
    });
    // Under another SM each sweep starts from tables that were read, for which nothing is prepared.
    if (foreign_trees == nullptr) chores_.prepare(rollout.shared_sweep());
    chores_.advise(rollout.review());
}

void Supervisor::give_up(Status::State state) {
    chores_.cancel();
    reporter_.note_failure();
    if (state != Status::State::Stopped) board_->end_sweep(false);
    show([this, state] { board_->set_state(state); });
}

void Supervisor::save_state() {
    if (controller_.rollout() != nullptr) cache_.save(controller_.epoch(), policy_.rebalance());
}

/// As a chore, so that the end of one sweep cannot overtake that of the one before.
void Supervisor::show(std::function<void()> change_the_board) {
    chores_.post(Notice::StatusNotSaved, "the status is out of date",
                 [this, change = std::move(change_the_board)] {
                     change();
                     cache_.publish_now();
                 });
}

}  // namespace ibweave
