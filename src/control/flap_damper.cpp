// Idea. A cable flaps if it is lost soon after it came. Its first return is therefore trusted, and
// each later one only after a longer time. One flap may be a switch that is rebooted twice, and
// costs little. From the second on, the cable has shown its rhythm, and has to stay up for clearly
// longer than it ever did between two flaps. So the hold outlasts the next loss, however slowly the
// cable flaps.
//
// Invariant. Only cables that came or went lately have a record.
//
// Cost. One look at each link of both fabrics.

#include "control/flap_damper.hpp"

namespace ibweave {

namespace {

constexpr int runs_to_outlast = 2;

/// Calls `visit(lower end, link)` for the cables of `one` that `other` lacks, or that have bounced.
template <typename Visit>
void for_each_not_in(const Fabric& one, const Fabric& other, const CableEnds& bounced,
                     Visit visit) {
    for (SwitchIndex at = 0; at < one.switch_count(); ++at) {
        const Guid guid = one.switches()[at].guid;
        const std::optional<SwitchIndex> twin = other.find_switch(guid);
        for (const Link& link : one.links_of(at)) {
            if (!link.leads_to_switch()) continue;
            const CableEnd near{guid, link.port};
            const bool is_in_both = twin && other.link_at(*twin, link.port).leads_to_switch();
            if (is_in_both && !bounced.contains(near)) continue;
            if (near < CableEnd{one.switches()[link.peer_switch].guid, link.peer_port})
                visit(near, one.link_index(at, link.port));
        }
    }
}

}  // namespace

std::vector<FlapDamper::Record> FlapDamper::observe(const Fabric& before, const Fabric& after,
                                                    const CableEnds& bounced,
                                                    std::chrono::seconds step, Time now) {
    const auto hold_of = [&](const Record& record) {
        return std::min<Time::duration>(record.flaps * step + runs_to_outlast * record.longest_run,
                                        longest_hold);
    };
    std::erase_if(records_, [&](const auto& known) {
        return step.count() == 0 || now > known.second.changed + hold_of(known.second) + calm_time;
    });
    for_each_not_in(before, after, bounced, [&](CableEnd end, LinkIndex) {
        const auto known = records_.find(end);
        if (known == records_.end()) return;
        Record& record = known->second;
        if (record.flaps++ > 0)
            record.longest_run = std::max(record.longest_run, now - record.changed);
        record.is_up = false;
        record.changed = now;
        record.release = {};
    });
    std::vector<Record> newly_damped;
    for_each_not_in(after, before, bounced, [&](CableEnd end, LinkIndex link) {
        Record& record = records_[end];
        record.name = cable_name(after, link);
        record.is_up = true;
        record.changed = now;
        record.release = now + hold_of(record);
        if (record.release > now) newly_damped.push_back(record);
    });
    return newly_damped;
}

std::map<CableEnd, FlapDamper::Record> FlapDamper::damped(Time now) const {
    std::map<CableEnd, Record> found = records_;
    std::erase_if(found, [&](const auto& known) {
        return !known.second.is_up || known.second.release <= now;
    });
    return found;
}

}  // namespace ibweave
