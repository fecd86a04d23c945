#include "control/cable_watch.hpp"

#include <fmt/format.h>

#include "control/status_board.hpp"
#include "fabric/differences.hpp"

namespace ibweave {

CableEnds CableWatch::observe(std::shared_ptr<const Fabric> fabric, const CableEnds& bounced,
                              std::chrono::seconds step, std::vector<std::string>& causes) {
    const Clock::time_point now = Clock::now();
    const auto note = [&](std::string line) {
        log_(Notice::Information, causes.emplace_back(std::move(line)));
    };
    if (const auto before = std::exchange(last_, std::move(fabric))) {
        for (const Difference& difference : differences(*before, *last_)) {
            if (difference.kind != "renamed") note(describe(difference));
            if (difference.kind == "cable_down" || difference.kind == "switch_down")
                losses_.push_back(describe(difference));
        }
        for (const auto& record : damper_.observe(*before, *last_, bounced, step, now)) {
            log_(Notice::CableFlaps,
                 fmt::format(
                     "cable {} has flapped {} times, and is held out for {} s unless hosts need it",
                     record.name, record.flaps,
                     std::chrono::round<std::chrono::seconds>(record.release - now).count()));
        }
    }
    for (const auto& [end, record] : std::exchange(damped_, damper_.damped(now))) {
        if (!damped_.contains(end) && record.release <= now)
            note(fmt::format("the hold on cable {} has ended", record.name));
    }
    CableEnds ends;
    Clock::time_point first_release = Clock::time_point::max();
    for (const auto& [end, record] : damped_) {
        ends.insert(end);
        first_release = std::min(first_release, record.release);
    }
    next_release_ = first_release;
    return ends;
}

bool CableWatch::has_a_hold_ended() {
    Clock::time_point release = next_release_;
    return Clock::now() >= release &&
           next_release_.compare_exchange_strong(release, Clock::time_point::max());
}

std::vector<Status::Damped> CableWatch::describe_damped(const Sweep& sweep) const {
    std::vector<Status::Damped> described;
    for (const auto& [end, record] : damped_) {
        const LinkIndex link = find_cable_end(sweep.fabric(), end);
        if (link == no_index || sweep.scene().usable.has_cable(link)) continue;
        const auto left = std::chrono::ceil<std::chrono::seconds>(record.release - Clock::now());
        described.push_back({record.name, record.flaps, seconds_since_1970() + left.count()});
    }
    return described;
}

}  // namespace ibweave
