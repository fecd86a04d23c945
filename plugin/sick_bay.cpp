#include "plugin/sick_bay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "plugin/lft_blocks.hpp"
#include "plugin/live_fabric.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

// Between two trials. The time doubles for as long as switches are sick now and then.
constexpr std::chrono::seconds shortest_interval{5};
constexpr std::chrono::seconds longest_interval{300};

/// A write changes nothing that the proofs have not counted with.
Smp trial_for(const osm_switch_t& live, const SwitchRecord& record, Attribute table) {
    const auto owed = record.unconfirmed.lower_bound({table});
    if (owed == record.unconfirmed.end() || owed->first.attribute != table ||
        record.unread.contains(table))
        return {&live, {table}};
    const Block* confirmed = record.confirmed(owed->first);
    return {&live, owed->first, confirmed != nullptr ? *confirmed : owed->second};
}

}  // namespace

bool SickBay::hold_trials() {
    const auto earlier = std::exchange(known_, {});
    const bool follows_a_trial = std::exchange(has_one_recovered_, false);
    for_each_in<osm_switch_t>(opensm_.subn.sw_guid_tbl, [&](const osm_switch_t& live) {
        SwitchRecord& record = courier_.record_of(live);
        if (record.ignored.empty()) record.reach = SwitchRecord::Reach::Kept;
        for (const Attribute table : std::set(record.ignored)) {
            const std::pair ailment(guid_of(live), table);
            if (!follows_a_trial && earlier.contains(ailment) && passes(live, table))
                has_one_recovered_ = true;
            else
                known_.insert(ailment);
        }
    });
    const Clock::time_point now = Clock::now();
    if (known_.empty()) {
        next_trial_ = Clock::time_point::max();
        return has_one_recovered_;
    }
    if (now - std::exchange(last_seen_sick_, now) > 2 * longest_interval) interval_ = {};
    if (next_trial_.load() == Clock::time_point::max()) {
        interval_ = std::clamp<Clock::duration>(2 * interval_, shortest_interval, longest_interval);
        next_trial_ = now + interval_;
    }
    return has_one_recovered_;
}

/// A trial can take a timeout, which a fault should not have to wait for.
bool SickBay::passes(const osm_switch_t& live, Attribute table) {
    SwitchRecord& record = courier_.record_of(live);
    if (opensm_.subn.force_heavy_sweep != 0 || (table == Attribute::Lft && !has_due_top(live)) ||
        !courier_.try_once(trial_for(live, record, table)))
        return false;
    record.ignored.erase(table);
    if (record.ignored.empty())
        log_(Notice::Information,
             fmt::format("switch {} ({}) takes its tables again", quote(live.p_node->print_desc),
                         to_string(guid_of(live))));
    return true;
}

bool SickBay::is_a_trial_due() {
    Clock::time_point due = next_trial_;
    return Clock::now() >= due &&
           next_trial_.compare_exchange_strong(due, Clock::time_point::max());
}

}  // namespace ibweave
