#pragma once

#include <csignal>
#include <random>

#include "harness/text.hpp"
#include "opensm/status_fixture.hpp"
#include "opensm/wire_fixture.hpp"
#include "opensm/wire_record.hpp"

namespace ibweave::testing {

class UnderTheFileEngine : public OnTheWire {
protected:
    /// As at a site, the file starts with the LFTs of the engine that ran before.
    void start_sm(const Words& shape, unsigned group_count = 0) {
        start(shape, {.extra = settings, .engine = "nue", .plugins = "(null)"}, 0);
        live->client({IBWEAVE_COMMAND, "discover", "--lfts-file", path_of("lfts")});
        live->stop_sm();
        start_file_engine();
        for (unsigned group = 1; group <= group_count; ++group)
            groups.push_back(request("join", *whole, group, every(3 + group, group, *whole)));
        settle();
        home.write("policy.json", "{}");
    }

    void start_file_engine(const std::string& engines = "file") {
        live->start_sm_and_wait(recorded({.extra = settings + "\nlfts_file " + path_of("lfts"),
                                          .engine = engines,
                                          .plugins = "(null)"}));
    }

    /// With no `reload`, as in the unit, the service finds the SM by its private lfts_file.
    void launch(const std::string& reload = "", const Words& further = {}) {
        Words command{IBWEAVE_COMMAND, "serve", "--cache", home.path(), "--reload", reload};
        for (const char* word :
             {"--watch", "opensm-subnet.lst", "--flap-hold", "0", "--interval", "1"})
            command.emplace_back(word);
        command.insert(command.end(),
                       {"--lfts-file", path_of("lfts"), "--policy", path_of("policy.json")});
        command.insert(command.end(), further.begin(), further.end());
        command = with_record(command);
        if (!service_host.empty())
            command.insert(command.begin(),
                           {"env", "SIM_HOST=" + service_host, "WIRE_CONTROL=wire-control"});
        service = live->launch_client(command, "service.log");
    }

    static Words with_record(Words command) {
        command.insert(command.begin(),
                       {"sh", "-c", R"(RECORD_ALL=sent LD_PRELOAD="$0 $LD_PRELOAD" exec "$@")",
                        IBWEAVE_WIRE_RECORDER});
        return command;
    }

    /// Of the packets that such commands have sent since the last call.
    std::set<unsigned> take_methods() const {
        std::set<unsigned> methods;
        for (const WireRecord& packet : packets_in(live->scratch().read("sent"))) {
            if (packet.is_sent) methods.insert(packet.smp.method);
        }
        live->scratch().write("sent", "");
        return methods;
    }

    void start_both(const Words& shape, unsigned group_count = 0) {
        start_sm(shape, group_count);
        launch();
        ASSERT_TRUE(reaches_state(home, "in_charge")) << log();
        forget_the_wire();
    }

    void toggle_and_wait(LinkIndex cable) {
        const int changes = status_in(home)["changes"];
        toggle(cable);
        ASSERT_TRUE(eventually([&] { return status_in(home)["changes"] > changes; })) << log();
    }

    void unplug(const Endpoint& port) {
        live->change(fmt::format("Unlink \"H-{:016x}\"", number(port.node_guid)));
    }

    /// In the SM's own switch.
    void write_behind_the_sm(Lid lid, Port port) {
        ASSERT_EQ(live->try_client({IBWEAVE_SET_LFT_ENTRY, std::to_string(number(lid)),
                                    std::to_string(number(port))},
                                   {fmt::format("SIM_HOST=S-{:016x}", number(sm_switch))})
                      .status,
                  0);
    }

    /// A sweep of the SM makes the service read all tables.
    void sweep_and_await_a_reading() {
        const std::size_t readings = occurrences(log(), "repaired: ");
        live->sweep();
        ASSERT_TRUE(eventually([&] { return occurrences(log(), "repaired: ") > readings; }));
    }

    Lfts lfts_without(SwitchIndex sick) const {
        std::string dump;
        for (SwitchIndex at = 0; at < whole->switch_count(); ++at) {
            if (at == sick) continue;
            dump += live->try_client({"ibroute", "-D", route_from_the_sm(at)},
                                     {fmt::format("SIM_HOST=S-{:016x}", number(sm_switch))})
                        .output;
        }
        std::istringstream input(dump);
        return read_lft_dump(input, "ibroute", *whole).lfts;
    }

    /// In a tree of two levels with eight leaves, by way of the last spine.
    static std::string route_from_the_sm(SwitchIndex at) {
        return at == 0 ? "0" : at < 8 ? fmt::format("0,8,{}", at + 1) : fmt::format("0,{}", at - 3);
    }

    /// Whether a packet arrives without passing that switch or a cable that is down.
    bool avoids(const Lfts& lfts, EndpointIndex source, EndpointIndex host,
                SwitchIndex sick) const {
        SwitchIndex at = whole->endpoints()[source].attached_switch;
        for (int hop = 0; hop < 3 && at != sick && at != no_index; ++hop) {
            const Link& link = whole->link_at(at, lfts.entry(at, whole->endpoints()[host].lid));
            if (!link.leads_to_switch()) return link.peer_endpoint == host;
            const LinkIndex index = whole->link_index(at, link.port);
            if (down.contains(index) || down.contains(whole->reverse(index))) return false;
            at = link.peer_switch;
        }
        return false;
    }

    /// A cable dies, and all hosts come to reach each other without it and without that switch.
    void expect_a_repair_round(SwitchIndex sick, LinkIndex cable, const char* ailment) {
        toggle(cable);
        const auto is_routed_round = [&](const Lfts& lfts) {
            return std::ranges::all_of(hosts_of(*whole), [&](EndpointIndex host) {
                return std::ranges::all_of(hosts_of(*whole), [&](EndpointIndex source) {
                    return avoids(lfts, source, host, sick);
                });
            });
        };
        ASSERT_TRUE(eventually([&] { return is_routed_round(lfts_without(sick)); })) << log();
        EXPECT_TRUE(eventually([&] {
            const std::string errors = status_in(home)["errors"].dump();
            return status_in(home)["state"] == "in_charge" && occurrences(errors, ailment) > 0;
        })) << log();
    }

    void expect_a_return_to(const Lfts& first) {
        EXPECT_TRUE(comes_to_show(home, "/errors", nlohmann::json::array())) << log();
        EXPECT_TRUE(eventually([&] { return on_switches().lfts == first; })) << log();
    }

    LinkIndex uplink(const char* leaf, unsigned port) const {
        return whole->link_index(switch_named(*whole, leaf), static_cast<Port>(port));
    }

    /// Sick switches then ignore the service and not the SM, which so leaves their links Active.
    void move_the_sickness_to_the_service() {
        live->stop_sm();
        live->start_sm_and_wait(
            {.extra = "lfts_file " + path_of("lfts"), .engine = "file", .plugins = "(null)"});
        service_host = fmt::format("S-{:016x}", number(sm_switch));
    }

    std::string reload_command() { return fmt::format("kill -HUP {}", live->sm().id()); }
    std::string path_of(const char* name) const { return home.path() / name; }
    std::string log() const { return live->scratch().read("service.log"); }

    Scratch home;
    std::string settings;      ///< Further lines of opensm.conf.
    std::string service_host;  ///< If set, sick switches ignore the service too.
    std::unique_ptr<Process> service;
};

}  // namespace ibweave::testing
