#include "control/policy_source.hpp"

#include "drain/drain_request.hpp"

namespace ibweave {

void PolicySource::follow(const std::string& path) {
    file_.follow(path_ = path);
}

void PolicySource::resume(const StoredState& stored) {
    rebalance_ = stored.rebalance;
    if (stored_drains_) stored_drains_ = drains_behind(stored.state);
}

void PolicySource::apply(Intent& intent, std::vector<std::string>& causes) {
    const auto [content, stamp, error] = file_.take();
    stamp_ = stamp;
    board_.forget(Notice::PolicyRefused);
    if (content || error.empty()) put_in_force(content ? *content : Policy{}, causes);
    if (!error.empty())
        log_(Notice::PolicyRefused, "the last good policy stays in force: " + error);
    intent.drains = stored_drains_.value_or(policy_.drains);
    intent.rebalance = is_rebalance_due_;
}

void PolicySource::put_in_force(const Policy& fresh, std::vector<std::string>& causes) {
    if (fresh.drains != std::exchange(stored_drains_, std::nullopt).value_or(policy_.drains))
        causes.emplace_back("the policy's drains");
    if (!path_.empty() &&
        fresh.rebalance > std::exchange(rebalance_, fresh.rebalance).value_or(fresh.rebalance)) {
        is_rebalance_due_ = true;
        causes.emplace_back("a rebalance");
    }
    if (fresh == policy_) return;
    policy_ = fresh;
    log_(Notice::Information,
         fmt::format("policy {} is in force, with {} rules and {} drains", quote(path_),
                     policy_.rules.size(), policy_.drains.size()));
}

}  // namespace ibweave
