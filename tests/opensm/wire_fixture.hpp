#pragma once

#include <set>

#include "harness/routes.hpp"
#include "opensm/fixture.hpp"
#include "opensm/wire.hpp"

namespace ibweave::testing {

inline constexpr Guid sm_switch{0x0200'0000'0100'0000};

class OnTheWire : public InOpenSm {
protected:
    struct Writes {
        std::size_t stages = 0;
        std::size_t blanked = 0;
        bool drop = false;
    };

    static SmSetup recorded(SmSetup setup = {}) {
        setup.environment.emplace_back("PRELOAD=" IBWEAVE_WIRE_RECORDER);
        setup.environment.push_back(fmt::format("SIM_HOST=S-{:016x}", number(sm_switch)));
        return setup;
    }

    void start(const Words& shape, const SmSetup& setup, unsigned group_count = 3) {
        simulate(shape);
        live->start_sm_and_wait(setup);
        whole.emplace(live->discover());
        cables = cables_between_switches(*whole);
        groups.clear();
        down.clear();
        for (unsigned group = 1; group <= group_count; ++group)
            groups.push_back(request("join", *whole, group, every(3 + group, group, *whole)));
        settle();
        forget_the_wire();
    }

    /// The second sweep meets whatever the first has left, such as a switch that is due for a
    /// trial.
    void settle() {
        for (int sweeps = 0; sweeps < 2; ++sweeps) live->sweep();
    }

    Installed on_switches() const {
        return {live->read_unicast(*whole).lfts, live->read_multicast(*whole)};
    }

    /// Starts a new recording, from `installed`, and returns the one that has led there. A timer
    /// can make the SM write at any time, so the switches count as read only if it has not.
    std::vector<WireRecord> cut_the_recording() {
        std::vector<WireRecord> recording = live->take_packets();
        for (;;) {
            installed = on_switches();
            const std::vector<WireRecord> meanwhile = live->take_packets();
            recording.insert(recording.end(), meanwhile.begin(), meanwhile.end());
            if (std::ranges::none_of(meanwhile, &WireRecord::is_about_a_table)) return recording;
        }
    }

    void forget_the_wire() { cut_the_recording(); }

    std::string name_of(SwitchIndex at) const {
        return fmt::format("\"S-{:016x}\"", number(whole->switches()[at].guid));
    }

    void toggle(LinkIndex cable) {
        const bool returns = down.erase(cable) > 0;
        if (!returns) down.insert(cable);
        live->set_cable(*whole, cable, returns);
    }

    void make_sick(SwitchIndex at, Sickness sickness) {
        live->make_sick(whole->switches()[at].guid, sickness);
    }

    void heal(SwitchIndex at) { make_sick(at, {}); }

    /// Since the wire was last forgotten or judged.
    std::vector<WireRecord> applied_writes() const { return applied_writes_in(live->packets()); }

    /// No stage since the last call may loop.
    Writes judge_writes() {
        const LidMap lids = find_owners(*whole);
        StageJudge judge{*whole, lids};
        for (const LinkIndex cable : down)
            judge.active[cable] = judge.active[whole->reverse(cable)] = false;
        const Installed first = *installed;
        const std::vector<WireRecord> recording = cut_the_recording();
        const std::vector<Installed> tables = stages_on_the_wire(
            recording, *whole, whole->find_switch(sm_switch).value(), first, installed->lfts);
        EXPECT_EQ(count_differences(tables.back().lfts, installed->lfts), 0U);
        Writes writes;
        for (std::size_t stage = 1; stage < tables.size(); ++stage) {
            const Lfts& before = tables[stage - 1].lfts;
            const Lfts& after = tables[stage].lfts;
            if (before == after && tables[stage - 1].mfts == tables[stage].mfts) continue;
            // Another engine's tables may loop by themselves, and can then only be blanked.
            if (judge.can_loop(tables[stage - 1], tables[stage - 1]))
                EXPECT_EQ(count_differences(before, after), count_blanked(before, after, before));
            else
                EXPECT_FALSE(judge.can_loop(tables[stage - 1], tables[stage])) << "stage " << stage;
            writes.stages += before != after ? 1 : 0;
            writes.blanked += count_blanked(before, after, installed->lfts);
            writes.drop |= judge.can_drop(before, after);
        }
        return writes;
    }

    void expect_sound() const { EXPECT_TRUE(tables_are_sound(live->discover(), groups)); }

    void mark_unhealthy(std::span<const LinkIndex> links) const {
        std::string list;
        for (const LinkIndex link : links)
            list +=
                fmt::format("{} {}\n", number(whole->switches()[whole->links()[link].owner].guid),
                            number(whole->links()[link].port));
        live->scratch().write("unhealthy", list);
    }

    std::optional<Fabric> whole;
    std::vector<LinkIndex> cables;
    std::vector<Group> groups;
    std::set<LinkIndex> down;
    std::optional<Installed> installed;
};

}  // namespace ibweave::testing
