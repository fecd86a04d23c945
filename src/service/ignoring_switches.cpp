#include "service/ignoring_switches.hpp"

#include "support/errors.hpp"

namespace ibweave {

namespace {

constexpr std::chrono::seconds time_to_the_first_trial{5};
constexpr std::chrono::minutes longest_time_between_trials{5};

}  // namespace

void IgnoringSwitches::add(const IgnoredEntries& ignored, const Fabric& fabric) {
    for (const auto& [guid, entries] : ignored) entries_[guid] = entries;
    interval_ = time_to_the_first_trial;
    next_trial_ = Clock::now() + interval_;
    if (2 * entries_.size() > fabric.switch_count())
        throw RoutingError(
            "the SM has read the file, but {} of {} switches do not hold its entries",
            std::exchange(entries_, {}).size(), fabric.switch_count());
}

bool IgnoringSwitches::follow_up(FileEngineWriter& writer, const Fabric& fabric,
                                 const ReadTables& read) {
    std::erase_if(entries_, [&](const auto& known) { return !fabric.find_switch(known.first); });
    // The SM no longer sends them, so the next reading shows what has become of them.
    for (auto& [guid, entries] : entries_) entries.clear();
    std::vector<SwitchIndex> candidates;
    for (const SickSwitch& sick : read.sick) {
        if (sick.is_lft_known && entries_.contains(fabric.switches()[sick.at].guid))
            candidates.push_back(sick.at);
    }
    if (candidates.empty() || Clock::now() < next_trial_) return false;
    interval_ = std::min<Clock::duration>(2 * interval_, longest_time_between_trials);
    next_trial_ = Clock::now() + interval_;
    const std::vector<SwitchIndex> recovered = writer.try_out(candidates);
    for (const SwitchIndex at : recovered) entries_.erase(fabric.switches()[at].guid);
    return !recovered.empty();
}

}  // namespace ibweave
