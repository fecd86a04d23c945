#include "control/policy_source.hpp"

namespace ibweave {

void PolicySource::follow(const std::string& path) {
    is_default_ = path.empty();
    file_.follow(path_ = is_default_ ? default_path_ : path);
    if (is_default_) board_.update([&](Status& status) { status.policy_file = path_; });
}

void PolicySource::set_default(const std::filesystem::path& path) {
    default_path_ = absolute(path);
    if (is_default_) follow({});
}

void PolicySource::resume(const StoredState& stored, bool is_foreign) {
    rebalance_ = stored.rebalance;
    is_number_foreign_ = is_foreign;
}

void PolicySource::apply(Intent& intent, std::vector<std::string>& causes) {
    const auto [content, stamp, error] = file_.take();
    stamp_ = stamp;
    board_.forget(Notice::PolicyRefused);
    if (content) read_request(*content, causes);
    const bool is_unmade = is_default_ && stamp.is_missing && !content;
    awaits_default_ = is_unmade || (awaits_default_ && !content);
    if (content || error.empty() || is_unmade) put_in_force(content ? *content : Policy{});
    if (!error.empty() && !is_unmade)
        log_(Notice::PolicyRefused, "the last good policy stays in force: " + error);
    intent.rebalance = is_rebalance_due_;
}

void PolicySource::read_request(const Policy& fresh, std::vector<std::string>& causes) {
    // Each default file counts for itself, from 0.
    if (std::exchange(is_number_foreign_, false) && is_default_) rebalance_.reset();
    if (awaits_default_ && is_default_) rebalance_ = 0;
    const std::uint64_t last = std::exchange(rebalance_, fresh.rebalance).value_or(fresh.rebalance);
    if (fresh.rebalance <= last) return;
    is_rebalance_due_ = true;
    accepts_losses_ |= last < fresh.accept_losses && fresh.accept_losses <= fresh.rebalance;
    causes.emplace_back("a rebalance");
}

void PolicySource::put_in_force(const Policy& fresh) {
    is_read_ = true;
    if (fresh == policy_) return;
    policy_ = fresh;
    log_(Notice::Information,
         fmt::format("policy {} is in force, with {} rules and {} drains", quote(path_),
                     policy_.rules.size(), policy_.drains.size()));
}

}  // namespace ibweave
