#include <set>

#include "formats/tables/tables_json.hpp"
#include "opensm/fixture.hpp"

namespace ibweave::testing {

namespace {

class VlsInOpenSm : public InOpenSm {
protected:
    /// Routes the fabric as ibsim now shows it, going on from the last such run.
    VlAssignment vls_offline(const Fabric& fabric, const Words& more) const {
        live->scratch().write("now.topo", live->client({"ibnetdiscover"}));
        Words command{"route", "now.topo", "--lanes", "4", "--out", "offline"};
        command.insert(command.end(), more.begin(), more.end());
        EXPECT_EQ(run_ibweave(live->scratch(), command).status, 0);
        std::istringstream record(live->scratch().read("offline/tables.json"));
        std::istringstream tables(live->scratch().read("offline/opensm-lfts.dump"));
        EXPECT_TRUE(read_lft_dump(tables, "offline", fabric).lfts ==
                    live->read_unicast(fabric).lfts);
        return read_tables_json(record, "offline", fabric).vls;
    }

    void expect_maps(const Fabric& fabric, const VlAssignment& vls, SwitchIndex at) const {
        for (const Link& out : fabric.links_of(at)) {
            if (!out.leads_to_switch()) continue;
            std::string answer = live->client({"smpquery", "sl2vl",
                                               std::to_string(number(fabric.switches()[at].lid)),
                                               std::to_string(number(out.port))});
            std::erase(answer, ' ');
            for (const Link& in : fabric.links_of(at)) {
                std::string row = fmt::format("in{},out{}:|", number(in.port), number(out.port));
                for (unsigned sl = 0; sl < sl_count; ++sl)
                    row += fmt::format("{}|", number(vls.vl(fabric.link_index(at, in.port),
                                                            fabric.link_index(at, out.port), sl)));
                EXPECT_THAT(answer, HasSubstr(row));
            }
        }
    }

    /// Returns the levels that the SA gave.
    std::vector<unsigned> expect_as_offline(const Words& more) const {
        const Fabric fabric = live->discover();
        const VlAssignment vls = vls_offline(fabric, more);
        EXPECT_EQ(vls.count, 4U);
        for (const char* name : {"S-0-0-0", "S-2-2-3", "S-4-1-2"})
            expect_maps(fabric, vls, switch_named(fabric, name));
        std::vector<unsigned> sls;
        for (const char* name :
             {"S-0-0-1", "S-0-0-4", "S-4-4-4", "S-2-2-3", "S-3-0-1", "S-1-4-0"}) {
            const SwitchIndex to = switch_named(fabric, name);
            const auto host_lid = [&](SwitchIndex at) {
                return number(fabric.endpoints()[fabric.management_endpoint(at) + 1].lid);
            };
            const std::string answer = live->client(
                {"saquery", "--src-to-dst", fmt::format("{}:{}", host_lid(0), host_lid(to))});
            sls.push_back(static_cast<unsigned>(
                std::stoul(answer.substr(answer.find("0x", answer.find("\tsl.."))), nullptr, 16)));
            EXPECT_EQ(sls.back(), vls.sl(0, to)) << name;
        }
        return sls;
    }
};

}  // namespace

TEST_F(VlsInOpenSm, MapsAndLevelsAreTheCommandsBeforeAndAfterASwitchFails) {
    simulate({"torus", "5,5,5"});
    live->start_sm_and_wait({.options = "ibweave.lanes=4", .extra = "qos TRUE"});
    const std::vector<unsigned> before = expect_as_offline({});
    EXPECT_GT(std::set(before.begin(), before.end()).size(), 3U);
    const Fabric fabric = live->discover();
    const Group group = request("join", fabric, 1, every(7, 0, fabric));
    EXPECT_TRUE(eventually([&] { return live->read_multicast(fabric).contains(group.lid); }));

    live->change(fmt::format("Unlink \"S-{:016x}\"",
                             number(fabric.switches()[switch_named(fabric, "S-2-2-2")].guid)));
    live->await_log("engine dor routed 124 switches");
    live->sweep();
    EXPECT_EQ(expect_as_offline({"--previous", "offline"}), before);
    EXPECT_THAT(live->log(), Not(HasSubstr("ibweave: ERROR")));
}

TEST_F(VlsInOpenSm, WhatTheSiteForbidsIsSaidAndLeftAlone) {
    simulate({"torus", "5,5"});
    live->scratch().write("partitions", "Default=0x7fff,sl=3 : ALL=full;\n");
    live->scratch().write("qos-policy", "qos-ulps\n default : 2\nend-qos-ulps\n");
    for (const auto& [extra, cause] :
         {std::pair("", "qos is not TRUE"),
          {"qos TRUE\npartition_config_file partitions", "partition \"Default\" sets"},
          {"qos TRUE\nqos_policy_file qos-policy", "the QoS policy sets"},
          {"qos TRUE\nmax_op_vls 1", "the link at port "}}) {
        live->start_sm_and_wait({.options = "ibweave.vls=4", .extra = extra});
        EXPECT_THAT(live->log(),
                    HasSubstr(std::string("at most 1 of the 4 lanes asked for: ") + cause));
        EXPECT_TRUE(tables_are_sound(live->discover()));
        EXPECT_EQ(live->stop_sm(), 0);
    }
}

}  // namespace ibweave::testing
