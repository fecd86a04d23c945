// What to do about an SMP that fails.
//
// Idea. On hardware each loss blocks one of four places on the wire for most of a second, so
// nothing more is sent after the first. If a trap has come, or several switches do not answer a
// probe either, a part of the way has died, and only a discovery can help. A switch that answers is
// sent the SMP again. One that goes on failing is sick, and the others are served without it.
//
// Invariant. Whatever a switch was sent and has not confirmed is in its record.
//
// Cost. A dead switch costs two timeouts at most, and so does a deaf one, however much is queued.

#include "plugin/courier.hpp"

#include <algorithm>
#include <thread>

#include "plugin/live_fabric.hpp"

namespace ibweave {

namespace {

/// Two timeouts by OpenSM's defaults, in each of which the kernel has tried four times.
constexpr std::chrono::milliseconds longest_patience{1500};

/// For failures that are reported at once.
constexpr unsigned most_tries = 12;
constexpr std::chrono::milliseconds pause_when_busy{5};

bool is_hopeless(const Smp& smp) {
    return smp.tries >= most_tries || (smp.tries > 1 && smp.waited >= longest_patience);
}

void pause_if_refused(osm_opensm_t& opensm, const Smps& failed) {
    const auto refused = std::ranges::find(failed, false, &Smp::is_lost);
    if (refused == failed.end()) return;
    const ReleasedLock released(opensm);
    std::this_thread::sleep_for(refused->tries * pause_when_busy);
}

}  // namespace

SwitchRecord& Courier::record_of(const osm_switch_t& live) {
    return records[guid_of(live)];
}

Courier::Outcome Courier::deliver(Smps queue) {
    const BorrowedErrorFlag flag(opensm_.subn);
    outcome_ = Outcome::Confirmed;
    // Like OpenSM we take the switches in turn, as no flow control protects any one of them.
    std::ranges::stable_sort(queue, {}, &Smp::id);
    while (!queue.empty()) {
        Smps failed = window_.send(queue);
        if (osm_exit_flag != 0 || !probe(failed, queue)) return Outcome::Interrupted;
        for (const Smp& smp : Smps(failed)) {
            if (is_hopeless(smp)) give_up(smp.to, smp.id.attribute, failed, queue);
        }
        pause_if_refused(opensm_, failed);
        queue.insert(queue.begin(), failed.begin(), failed.end());
    }
    return outcome_;
}

void Courier::take_for_sent(const Smps& writes) {
    for (const Smp& smp : writes) {
        if (smp.content) record_of(*smp.to).note_sent(smp.id, *smp.content);
    }
}

bool Courier::try_once(const Smp& smp) {
    const BorrowedErrorFlag flag(opensm_.subn);
    Smps queue{smp};
    return window_.send(queue).empty() && queue.empty() && osm_exit_flag == 0;
}

/// False if the delivery has to end. A probe has the time that is left to the SMP that was lost.
bool Courier::probe(Smps& failed, Smps& queue) {
    Smps probes;
    for (const Smp& smp : failed) {
        if (smp.is_lost && std::ranges::count(probes, smp.to, &Smp::to) == 0)
            probes.push_back({smp.to, {Attribute::NodeDescription}, {}, 1, smp.waited});
    }
    // If the way to it were at fault, others would have lost packets too.
    const bool is_to_blame = is_insistent || (probes.size() == 1 && outcome_ == Outcome::Confirmed);
    while (!probes.empty()) {
        if (osm_exit_flag != 0 || (opensm_.subn.force_heavy_sweep != 0 && !is_insistent))
            return false;
        for (const Smp& lost : window_.send(probes)) {
            if (!is_hopeless(lost)) {
                probes.push_back(lost);
                continue;
            }
            if (!is_to_blame) return false;
            opensm_.subn.force_heavy_sweep = TRUE;
            SwitchRecord::Reach& reach = record_of(*lost.to).reach;
            reach = std::max(reach, SwitchRecord::Reach::Lost);
            for (const Attribute table : {Attribute::Lft, Attribute::Mft, Attribute::Sl2Vl})
                give_up(lost.to, table, failed, queue);
        }
    }
    return true;
}

void Courier::give_up(const osm_switch_t* live, Attribute table, Smps& failed, Smps& queue) {
    const auto is_in_vain = [&](const Smp& smp) {
        return smp.to == live && smp.id.attribute == table;
    };
    if (std::erase_if(failed, is_in_vain) + std::erase_if(queue, is_in_vain) == 0) return;
    record_of(*live).ignored.insert(table);
    outcome_ = Outcome::SomeAreSick;
}

}  // namespace ibweave
