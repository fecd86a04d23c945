// What users wait for in the real OpenSM under ibsim: their traffic after a fault, and a join.

#include <fmt/format.h>

#include <thread>

#include "benchmarks/median.hpp"
#include "harness/fabrics.hpp"
#include "harness/scheduler.hpp"
#include "opensm/outage.hpp"
#include "opensm/simulated_subnet.hpp"
#include "support/sequences.hpp"
#include "verify/trace.hpp"

namespace ibweave::testing {

namespace {

constexpr int event_patience = 900;

/// With all packets recorded. Under ibweave, jobs run on all nodes and a top switch is drained.
class RecordedSubnet {
public:
    RecordedSubnet(const std::string& dump, const std::string& engine) : live_(dump) {
        Scheduler scheduler(live_.fabric(), 1);
        scheduler.run(400);
        live_.scratch().write("jobs.json", jobs_file_of(*scheduler.jobs()));
        live_.scratch().write(
            "policy.json",
            fmt::format(R"({{"drain": ["{}"]}})", live_.fabric().switches().back().description));
        std::filesystem::create_symlink("/dev/null", wire());
        live_.start_sm({.options = "ibweave.jobs=jobs.json ibweave.policy=policy.json",
                        .engine = engine + ",no_fallback",
                        .plugins = engine == "ibweave" ? "ibweave" : "(null)",
                        .environment = {"PRELOAD=" IBWEAVE_WIRE_RECORDER, "RECORD_ALL=wire",
                                        "SIM_HOST=H-0200000000100000"}});
        live_.await_log("SUBNET UP", 1, event_patience);
        std::filesystem::remove(wire());
        fabric_.emplace(live_.discover());
        await_quiet();
    }

    const Fabric& fabric() const { return *fabric_; }

    /// The parts return afterwards. Nothing if no route between hosts takes them.
    std::optional<Outage> lose(std::span<const LinkIndex> cables, bool are_a_switch) {
        if (!tables_) tables_.emplace(live_.read_unicast(*fabric_));
        const Fabric rest = fabric_->without_cables(cables);
        if (all_hosts_reach_each_other(rest, tables_->lids, tables_->lfts)) return std::nullopt;
        const LftDump tables = *std::exchange(tables_, std::nullopt);
        const Link& first = fabric_->links()[cables.front()];
        const std::string part =
            fmt::format("\"S-{:016x}\"{}", number(fabric_->switches()[first.owner].guid),
                        are_a_switch ? "" : fmt::format("[{}]", number(first.port)));
        const std::vector<WireRecord> packets = change("Unlink " + part);
        change("ReLink " + part);
        return outage_in(packets, rest, tables.lids, tables.lfts);
    }

    void join(unsigned group, std::span<const EndpointIndex> ports) {
        live_.request("join", fmt::format("ff12:7e57:ffff::{:x}", group), *fabric_, ports);
    }

    struct Join {
        double to_first_write = 0;
        double to_last_answer = 0;
        double writes = 0;
    };

    /// From the arrival of the request.
    Join time_a_join(unsigned group, EndpointIndex port) {
        await_quiet();
        live_.scratch().write("wire", "");
        join(group, {&port, 1});
        await_quiet();
        const std::vector<WireRecord> packets = packets_in(live_.scratch().read("wire"));
        const auto since_the_request = [&](const WireRecord& packet) {
            return std::chrono::duration<double>(packet.time - packets.front().time).count();
        };
        Join found;
        for (const WireRecord& packet : packets) {
            if (packet.is_a_table_write() && found.writes++ == 0)
                found.to_first_write = since_the_request(packet);
            if (packet.is_about_a_table()) found.to_last_answer = since_the_request(packet);
        }
        return found;
    }

private:
    std::filesystem::path wire() const { return live_.scratch().path() / "wire"; }

    std::vector<WireRecord> change(const std::string& command) {
        live_.scratch().write("wire", "");
        const std::size_t sweeps = live_.times_logged("SUBNET UP");
        live_.change(command);
        live_.await_log("SUBNET UP", sweeps + 1, event_patience);
        await_quiet();
        return packets_in(live_.scratch().read("wire"));
    }

    /// It also lets the plugin prepare for the next fault.
    void await_quiet() const {
        const auto pause = std::chrono::microseconds(100 * live_.fabric().host_count());
        std::error_code is_absent;
        for (std::uintmax_t size = 1;
             std::exchange(size, file_size(wire(), is_absent)) != file_size(wire(), is_absent);)
            std::this_thread::sleep_for(pause);
    }

    SimulatedSubnet live_;
    std::optional<Fabric> fabric_;
    std::optional<LftDump> tables_;
};

template <typename Item, typename Member>
std::vector<double> column_of(const std::vector<Item>& items, Member member) {
    std::vector<double> values;
    values.reserve(items.size());
    for (const Item& item : items) values.push_back(static_cast<double>(item.*member));
    return values;
}

/// The first `count` of a fixed series, but for those that break no route.
std::vector<Outage> outages_in(RecordedSubnet& subnet, std::string_view level, std::size_t count) {
    const Fabric& fabric = subnet.fabric();
    std::vector<std::vector<LinkIndex>> faults;
    for (SwitchIndex at = 0; at < fabric.switch_count() && !level.empty(); ++at) {
        if (fabric.switches()[at].description.starts_with(level))
            faults.push_back(cables_of_switch(fabric, at));
    }
    if (level.empty()) {
        for (const LinkIndex cable : cables_between_switches(fabric)) faults.push_back({cable});
    }
    std::mt19937_64 random(1);
    shuffle_repeatably(faults, random);
    std::vector<Outage> outages;
    for (auto fault = faults.begin(); outages.size() < count && fault != faults.end(); ++fault) {
        const std::optional<Outage> outage = subnet.lose(*fault, !level.empty());
        if (outage && !outage->is_over) throw std::runtime_error("the hosts stay cut off");
        if (outage) outages.push_back(*outage);
    }
    return outages;
}

struct Loss {
    const char* name;
    const char* level;  ///< Of a switch. Empty for a cable.
    std::size_t ours;
    std::size_t minhops;
};

void print_outages(const char* ports, const std::vector<Loss>& losses) {
    const std::string dump = generated({"mport", ports, "3"});
    std::map<std::string, std::vector<std::vector<Outage>>> found;
    unsigned hosts = 0;
    for (const std::string engine : {"ibweave", "minhop"}) {
        RecordedSubnet subnet(dump, engine);
        hosts = subnet.fabric().host_count();
        for (const Loss& loss : losses)
            found[engine].push_back(
                outages_in(subnet, loss.level, engine == "minhop" ? loss.minhops : loss.ours));
    }
    for (std::size_t row = 0; row < losses.size(); ++row) {
        const std::vector<double> mads = column_of(found["ibweave"][row], &Outage::mads);
        const std::vector<double> seconds = column_of(found["ibweave"][row], &Outage::seconds);
        const double their_mads = median_of(column_of(found["minhop"][row], &Outage::mads));
        const double their_seconds = median_of(column_of(found["minhop"][row], &Outage::seconds));
        fmt::print("| {} | {} | {} | {} | {} | {} | {:.0f} | {:.3f} | {:.3f} | {:.2f} | {:.0f} |\n",
                   losses[row].name, hosts, mads.size(), median_of(mads), std::ranges::max(mads),
                   their_mads, their_mads / median_of(mads), median_of(seconds),
                   std::ranges::max(seconds), their_seconds, their_seconds / median_of(seconds));
    }
    std::fflush(stdout);
}

/// Five hosts join the first group, one by one, on leaves that have a member or on ones without.
std::vector<RecordedSubnet::Join> joins_in(RecordedSubnet& subnet,
                                           std::vector<EndpointIndex>& members, bool has_a_member) {
    const auto leaf_of = [&](EndpointIndex host) {
        return subnet.fabric().endpoints()[host].attached_switch;
    };
    std::vector<RecordedSubnet::Join> joins;
    for (const EndpointIndex host : hosts_of(subnet.fabric())) {
        if (joins.size() == 5 || std::ranges::count(members, host) > 0 ||
            (std::ranges::count(members, leaf_of(host), leaf_of) > 0) != has_a_member)
            continue;
        joins.push_back(subnet.time_a_join(1, host));
        members.push_back(host);
    }
    return joins;
}

/// The `groups` have `size` random members each, but none among the last 100 hosts.
void print_joins(const char* ports, unsigned groups, unsigned size) {
    const std::string dump = generated({"mport", ports, "3"});
    for (const std::string engine : {"ibweave", "ftree"}) {
        RecordedSubnet subnet(dump, engine);
        std::vector<EndpointIndex> hosts = hosts_of(subnet.fabric());
        std::mt19937_64 random(1);
        hosts.resize(hosts.size() - 100);
        for (unsigned group = groups; group > 0; --group) {
            shuffle_repeatably(hosts, random);
            subnet.join(group, std::span(hosts).first(size));
        }
        hosts.resize(size);
        for (const bool has_a_member : {true, false}) {
            using Join = RecordedSubnet::Join;
            const std::vector<Join> joins = joins_in(subnet, hosts, has_a_member);
            fmt::print("| {} of {} | {} | {} | {} | {} | {:.2f} | {:.2f} |\n", groups, size,
                       subnet.fabric().host_count(), has_a_member ? "A port" : "A branch", engine,
                       std::ranges::max(column_of(joins, &Join::writes)),
                       1e3 * median_of(column_of(joins, &Join::to_first_write)),
                       1e3 * median_of(column_of(joins, &Join::to_last_answer)));
            std::fflush(stdout);
        }
    }
}

void print_events(const Words& parts) {
    const auto is_wanted = [&](const char* part) {
        return parts.empty() || std::ranges::count(parts, part) > 0;
    };
    fmt::print(
        "| Loss | Hosts | Faults | MADs | Most | minhop | Ratio | Seconds | Most | minhop | Ratio "
        "|\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    if (is_wanted("faults"))
        print_outages("24", {{"A cable", "", 15, 3},
                             {"A middle switch", "L2", 3, 1},
                             {"A top switch", "L3", 3, 1}});
    if (is_wanted("large")) print_outages("36", {{"A cable", "", 5, 1}});
    if (!is_wanted("join")) return;
    fmt::print(
        "\n| Groups | Hosts | The join needs | Engine | MFT writes, at most | To the first write, "
        "ms | To the last answer, ms |\n|---|--:|---|---|--:|--:|--:|\n");
    print_joins("16", 40, 32);
    print_joins("36", 1, 10'000);
}

}  // namespace

}  // namespace ibweave::testing

int main(int count, char** arguments) try {
    ibweave::testing::print_events({arguments + 1, arguments + count});
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
