#pragma once

#include "harness/text.hpp"
#include "opensm/outage.hpp"
#include "opensm/status_fixture.hpp"
#include "opensm/wire_fixture.hpp"

namespace ibweave::testing {

/// The recording has all packets here, and not only the writes.
class BetweenSweeps : public OnTheWire {
protected:
    static constexpr const char* at_the_trap = "repaired at the trap";

    static SmSetup watched(SmSetup setup = {}) {
        setup.environment.emplace_back("RECORD_ALL=wire");
        return recorded(std::move(setup));
    }

    std::size_t count_writes() const {
        return std::ranges::count_if(live->packets(), &WireRecord::is_a_table_write);
    }

    /// Since the wire was last forgotten or judged.
    Outage outage() const {
        return outage_in(live->packets(),
                         whole->without_cables(std::vector(down.begin(), down.end())),
                         find_owners(*whole), installed->lfts);
    }

    /// All at one instant, and none of them may be down already.
    void pull(std::span<const LinkIndex> some) {
        std::string commands;
        for (const LinkIndex cable : some) {
            const Link& link = whole->links()[cable];
            commands += fmt::format("Unlink {}[{}]\n", name_of(link.owner), number(link.port));
            down.insert(cable);
        }
        live->change(commands);
    }

    void pull_and_await_repair(LinkIndex cable) {
        const std::size_t repairs = live->times_logged(at_the_trap);
        toggle(cable);
        live->await_log(at_the_trap, repairs + 1, 60);
    }

    /// Also the stages that wait.
    void come_to_rest() {
        settle();
        EXPECT_TRUE(eventually([&] {
            const nlohmann::json status = status_in(live->scratch());
            return status["state"] == "in_charge" && !status.contains("stages_left") &&
                   live->log().rfind("packets in flight") + 1 <=
                       live->log().rfind("written in") + 1;
        }));
    }

    void bring_all_back() {
        while (!down.empty()) toggle(*down.begin());
        come_to_rest();
        forget_the_wire();
    }

    /// The `nth` cable of a leaf to another switch.
    LinkIndex uplink(SwitchIndex leaf, std::size_t nth) const {
        return cables_of_switch(*whole, leaf).at(nth);
    }

    bool has_a_path(EndpointIndex from, EndpointIndex to) const {
        const std::string ends = fmt::format("{}:{}", number(whole->endpoints()[from].lid),
                                             number(whole->endpoints()[to].lid));
        return occurrences(
                   live->try_client({"saquery", "-t", "60000", "--src-to-dst", ends}).output,
                   "PathRecord dump") > 0;
    }
};

}  // namespace ibweave::testing
