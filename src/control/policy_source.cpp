#include "control/policy_source.hpp"

namespace ibweave {

void PolicySource::follow(const std::string& path) {
    file_.follow(path_ = path);
}

void PolicySource::apply(Intent& intent, std::vector<std::string>& causes) {
    const auto [content, stamp, error] = file_.take();
    stamp_ = stamp;
    board_.forget(Notice::PolicyRefused);
    if (content || error.empty()) put_in_force(content ? *content : Policy{}, causes);
    if (!error.empty())
        log_(Notice::PolicyRefused, "the last good policy stays in force: " + error);
    intent.rebalance = is_rebalance_due_;
}

void PolicySource::put_in_force(const Policy& fresh, std::vector<std::string>& causes) {
    is_read_ = true;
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
