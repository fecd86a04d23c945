#pragma once

#include <fmt/format.h>
#include <sstream>

#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/planted_faults.hpp"
#include "opensm/simulated_subnet.hpp"

namespace ibweave::testing {

class InOpenSm : public ::testing::Test {
protected:
    void simulate(const Words& shape) { live.emplace(generated(shape)); }

    /// A second SM on the eighth host, which soon notices that the master has gone.
    std::unique_ptr<Process> launch_standby(const Scratch& home, SmSetup setup) const {
        setup.extra +=
            "\nsminfo_polling_timeout 100\npolling_retry_number 1\ntransaction_timeout 500";
        setup.environment.emplace_back("SIM_HOST=H-0200000000100070");
        return live->launch_sm(home, setup);
    }

    LftDump lfts_on_switches() const { return live->read_unicast(live->discover()); }

    /// What the command makes of the dump that ibsim was given.
    LftDump route_offline(const Fabric& fabric, Words options) const {
        options.insert(options.begin(), {"route", "fabric.topo", "--out", "offline"});
        EXPECT_EQ(run_ibweave(live->scratch(), options).status, 0);
        std::istringstream input(live->scratch().read("offline/opensm-lfts.dump"));
        return read_lft_dump(input, "offline", fabric);
    }

    void expect_tables_as_offline(const Words& options) const {
        const Fabric fabric = live->discover();
        const LftDump offline = route_offline(fabric, options);
        const LftDump on_switches = live->read_unicast(fabric);
        EXPECT_TRUE(on_switches.lids == offline.lids);
        EXPECT_TRUE(on_switches.lfts == offline.lfts);
    }

    bool tables_are_sound(const Fabric& fabric, const std::vector<Group>& groups = {}) const {
        const LftDump unicast = live->read_unicast(fabric);
        Mfts multicast = live->read_multicast(fabric);
        PlainJudge judge(fabric);
        judge.send_unicast(unicast.lids, unicast.lfts);
        for (const Group& group : groups) judge.send_multicast(group, multicast[group.lid]);
        return judge.finds_all_sound();
    }

    Group request(const std::string& action, const Fabric& fabric, unsigned group,
                  const std::vector<EndpointIndex>& ports) const {
        const Lid lid =
            live->request(action, fmt::format("ff12:7e57:ffff::{:x}", group), fabric, ports);
        return {.lid = lid, .receivers = ports, .senders = ports};
    }

    /// By description, as the ports themselves report them.
    std::map<std::string, unsigned> lids_on_ports() const {
        std::map<std::string, unsigned> lids;
        const Fabric fabric = live->discover();
        for (const Endpoint& port : fabric.endpoints()) lids[port.description] = number(port.lid);
        return lids;
    }

    static std::string host(std::uint64_t number) {
        return fmt::format("\"H-{:016x}\"", 0x0200'0000'0010'0000 + 16 * number);
    }

    static SmSetup spoilt(const std::string& engines, unsigned tree_builders,
                          Spoilt how = Spoilt::Lfts, Lid only_group = no_lid) {
        return {.library_path = IBWEAVE_FAULTY_DIR,
                .environment = {fmt::format("SPOIL={} {} {} {}", static_cast<unsigned>(how),
                                            tree_builders, number(only_group), engines)}};
    }

    std::optional<SimulatedSubnet> live;
};

/// Every `step`-th host, from the `first` on.
inline std::vector<EndpointIndex> every(std::size_t step, std::size_t first, const Fabric& fabric) {
    const std::vector<EndpointIndex> hosts = hosts_of(fabric);
    std::vector<EndpointIndex> chosen;
    for (std::size_t index = first; index < hosts.size(); index += step)
        chosen.push_back(hosts[index]);
    return chosen;
}

}  // namespace ibweave::testing
