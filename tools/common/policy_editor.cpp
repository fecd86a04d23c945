#include "tools/common/policy_editor.hpp"

#include "control/watched_file.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "tools/report/status_output.hpp"

namespace ibweave {

namespace {

bool is_policy_of(const Status& status, const std::filesystem::path& file) {
    return weakly_canonical(absolute(file)) ==
           std::filesystem::weakly_canonical(status.policy_file);
}

}  // namespace

PolicyEditor::PolicyEditor(PolicyTarget target) : target_(std::move(target)), file_(target_.file) {
    if (target_.wait.count() == 0 && !file_.empty()) return;
    const Status status = target_.source.read();
    if (target_.wait.count() > 0 || status.state == Status::State::Unknown)
        require_in_charge(status);
    if (status.policy_file.empty())
        throw RoutingError("the {} has no policy file yet; name one with {}", status.writer,
                           status.writer == "plugin" ? "ibweave.policy=FILE" : "--policy");
    if (file_.empty()) file_ = status.policy_file;
    if (!is_policy_of(status, file_))
        throw InputError("the {} reads {}, and not {}", status.writer, quote(status.policy_file),
                         quote(target_.file));
    is_default_ = !status.options.contains("policy");
    if (status.routes()) master_ = status;
}

std::optional<Status> PolicyEditor::find_master() const {
    try {
        Status status = target_.source.read();
        if (status.routes() && is_policy_of(status, file_)) return status;
    } catch (const InputError&) {
        // Whoever edits a copy of the policy may have no right to read the SM's cache.
        if (master_) throw;
    }
    return std::nullopt;
}

std::optional<Status> PolicyEditor::await_sweep() const {
    if (target_.wait.count() == 0) return std::nullopt;
    return await_step();
}

Status PolicyEditor::await_step() const {
    const auto patience = target_.wait.count() > 0 ? target_.wait : PolicyTarget::usual_wait;
    const std::uint64_t written = stamp_of(file_).changed;
    Status status = target_.source.await(&Status::policy_time, written, patience);
    // Those stages take as long as the SM's settings say, which no default can know.
    while (patience == PolicyTarget::usual_wait && status.policy_time < written &&
           status.is_running() && status.stages_left > 0)
        status = target_.source.await(&Status::policy_time, written, patience);
    if (status.policy_time < written && status.is_running())
        throw RoutingError("the policy is edited, but not in force after {} s; see ibweave status",
                           patience.count());
    require_in_charge(status);
    return status;
}

std::optional<Status::Change> PolicyEditor::change_in(const Status& later) const {
    return master_ && later.changes > master_->changes ? later.last_change : std::nullopt;
}

void PolicyEditor::require_in_charge(const Status& status) const {
    if (!status.routes())
        throw RoutingError(describe_state({status, target_.source.find_directory()}));
}

}  // namespace ibweave
