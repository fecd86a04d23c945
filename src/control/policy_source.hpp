#pragma once

#include "control/followed_file.hpp"
#include "control/status_board.hpp"
#include "formats/config/policy_file.hpp"
#include "formats/state/state_file.hpp"
#include "plan/inputs.hpp"

namespace ibweave {

/// The operator's policy, as far as it is in force.
class PolicySource {
public:
    /// `board` must outlive it.
    PolicySource(StatusBoard& board, Log log) : board_(board), log_(std::move(log)) {}

    /// An empty path stands for the default file.
    void follow(const std::string& path);

    /// That file is this SM's alone, and counts as empty until it is made.
    void set_default(const std::filesystem::path& path);

    void resume(const StoredState& stored, bool is_foreign);

    /// Puts the latest reading in force, and a request to rebalance into the `intent` and `causes`.
    void apply(Intent& intent, std::vector<std::string>& causes);
    void note_rebalance_as_done() { is_rebalance_due_ = accepts_losses_ = false; }

    /// Whether a rebalance is due that takes the fabric for whole.
    bool accepts_losses() const { return accepts_losses_; }

    /// True once for each change of the file. Any thread may ask.
    bool calls_for_a_sweep() { return file_.take_news().has_value(); }

    const Policy& policy() const { return policy_; }

    /// Null until a good file has been read. A bad one at the start must not send traffic back to a
    /// part that someone is about to pull.
    const std::vector<std::string>* drains() const { return is_read_ ? &policy_.drains : nullptr; }
    FileStamp stamp() const { return stamp_; }

    /// The policy's number, to be stored with the state.
    std::uint64_t rebalance() const { return rebalance_.value_or(0); }

private:
    void read_request(const Policy& fresh, std::vector<std::string>& causes);
    void put_in_force(const Policy& fresh);

    StatusBoard& board_;
    Log log_;
    std::string path_;
    std::string default_path_;
    bool is_default_ = false;
    bool awaits_default_ = false;  ///< The last sweep found that it is yet to be made.
    FollowedFile<Policy> file_{read_policy};
    FileStamp stamp_;
    Policy policy_;
    bool is_read_ = false;
    std::optional<std::uint64_t> rebalance_;
    bool is_number_foreign_ = false;  ///< It comes from another SM's state.
    bool is_rebalance_due_ = false;
    bool accepts_losses_ = false;
};

}  // namespace ibweave
