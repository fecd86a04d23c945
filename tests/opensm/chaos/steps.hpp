#pragma once

#include <random>

#include "harness/scheduler.hpp"
#include "opensm/chaos/site.hpp"

namespace ibweave::testing {

/// Does to a site whatever the seed says. No choice depends on what the SM has done, so a seed
/// gives the same steps each time.
class Chaos {
public:
    Chaos(Site& site, unsigned seed, bool has_sick_switches);

    void start();
    void step();

    /// Puts everything back, so that all hosts have to be reachable.
    void end();

    /// A line for each step, which is written as it goes.
    const std::string& story() const { return story_; }

private:
    struct Kind {
        void (Chaos::*act)();
        unsigned weight;
    };

    void change_cabling();
    void change_two_parts();
    void act_between_stages();
    void toggle_cable();
    void toggle_host();
    void toggle_switch();
    void reboot();

    void toggle_sickness();
    void sicken_among_the_writes();
    void lose_mads();

    void toggle_drain();
    void change_jobs();
    void join_or_leave();
    void request(const std::string& action, unsigned group);

    void restart();
    void kill_among_the_writes();
    void take_over();

    Sickness any_sickness();
    SwitchIndex any_switch_but_the_masters();
    SwitchIndex any_switch() { return below(fabric_.switch_count()); }
    unsigned below(std::size_t end) { return static_cast<unsigned>(random_() % end); }
    template <typename Range>
    auto any_of(const Range& range) {
        return *std::next(std::begin(range), below(std::size(range)));
    }

    /// Takes one out of `faulty`, the sooner the nearer that is to `most`, or else adds `fresh`.
    /// Returns which, and whether it is faulty now.
    template <typename Part>
    std::pair<Part, bool> toggle(std::set<Part>& faulty, Part fresh, std::size_t most) {
        const Part part = below(most) < faulty.size() ? any_of(faulty) : fresh;
        return {part, faulty.erase(part) == 0 && faulty.insert(part).second};
    }

    const std::string& name_of(SwitchIndex at) const { return fabric_.switches()[at].description; }
    std::string name_of_cable(LinkIndex cable) const;
    void tell(const std::string& event) { story_ += " " + event + ";"; }

    Site& site_;
    const Fabric& fabric_;
    std::mt19937_64 random_;
    Scheduler scheduler_;
    std::vector<Kind> kinds_;
    std::set<LinkIndex> dead_cables_;
    std::set<LinkIndex> dead_hosts_;
    std::set<std::string> drains_;
    unsigned steps_ = 0;
    std::string story_;
};

}  // namespace ibweave::testing
