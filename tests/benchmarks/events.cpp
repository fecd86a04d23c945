// What an operator waits for in the real OpenSM under ibsim: a pulled cable, and a join.

#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "benchmarks/median.hpp"
#include "benchmarks/timed_subnet.hpp"
#include "harness/fabrics.hpp"
#include "opensm/wire_record.hpp"

namespace ibweave::testing {

namespace {

constexpr int event_patience = 900;
constexpr std::size_t cables_pulled = 5;

double seconds_at(std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now()) {
    return std::chrono::duration<double>(time.time_since_epoch()).count();
}

/// One unicast step, from the engine's first hook to the last answer of a switch.
struct ClockedStep {
    double start = 0;
    double mads_at_start = 0;
    double end = 0;
    double mads_at_end = 0;
    std::string engine;
    Measured tables{.routed = true};
};

class ClockedSubnet {
public:
    ClockedSubnet(const std::string& dump, const std::string& engine, const Words& environment)
        : live(dump) {
        std::filesystem::create_symlink("/dev/null", live.scratch().path() / "wire");
        start_timed(live, engine, environment);
        await_step();
        std::filesystem::remove(live.scratch().path() / "wire");
        fabric.emplace(live.discover());
    }

    /// The cables are spread over the fabric. Returns when it was pulled.
    double pull(std::size_t turn) {
        const std::vector<LinkIndex> cables = cables_between_switches(*fabric);
        const LinkIndex cable = cables[(2 * turn + 1) * cables.size() / (2 * cables_pulled + 1)];
        live.scratch().write("wire", "");
        const double now = seconds_at();
        live.set_cable(*fabric, cable, false);
        return now;
    }

    /// The next one, once its sweep has ended. Both ends of a cable send a trap, so there may be
    /// two.
    ClockedStep await_step() {
        const std::string mark = "sweep clock: ";
        live.await_log("SUBNET UP", steps_ + 1, event_patience);
        const std::string log = live.log();
        std::size_t place = 0;
        for (std::size_t skipped = 0; skipped <= steps_; ++skipped)
            place = log.find(mark, place) + mark.size();
        ClockedStep step;
        std::istringstream(log.substr(place, log.find('\n', place) - place)) >> step.start >>
            step.mads_at_start >> step.end >> step.mads_at_end >> step.engine >>
            step.tables.fault >> step.tables.connects_hosts >> step.tables.loops_between_hosts;
        ++steps_;
        return step;
    }

    /// Returns the MADs so far, but for those that end the last sweep.
    double settle() {
        ClockedStep last;
        do {
            live.sm().signal(SIGHUP);
            last = await_step();
            std::this_thread::sleep_for(std::chrono::seconds(1));
        } while (live.times_logged("SUBNET UP") > steps_);
        return last.mads_at_end;
    }

    double await_first_block(bool of_an_lft, double after) const {
        double time = 0;
        eventually([&] {
            for (const WireRecord& record : packets_in(live.scratch().read("wire"))) {
                if (time == 0 && record.is_sent && record.is_about_an_lft() == of_an_lft &&
                    seconds_at(record.time) > after)
                    time = seconds_at(record.time);
            }
            return time > 0;
        });
        return time;
    }

    double time_a_join(unsigned group) const {
        const std::vector<EndpointIndex> hosts = hosts_of(*fabric);
        const double start = seconds_at();
        live.request("join", fmt::format("ff12:7e57:ffff::1:{:x}", group), *fabric,
                     std::array{hosts.front(), hosts.back()});
        return await_first_block(false, start) - start;
    }

    SimulatedSubnet live;
    std::optional<Fabric> fabric;

private:
    std::size_t steps_ = 0;
};

void print_pulled_cable(const std::string& dump, const std::string& engines) {
    ClockedSubnet subnet(dump, engines, {"CLOCK_SWEEPS=judge"});
    const double mads = subnet.settle();
    const double pulled = subnet.pull(1);
    const ClockedStep step = subnet.await_step();
    fmt::print("| `{}` | {} | {:.2f} | {:.2f} | {:.0f} | {:.0f} | {} |\n", engines, step.engine,
               step.end - pulled, step.end - step.start, step.mads_at_end - step.mads_at_start,
               step.mads_at_end - mads, step.tables.verdict());
    std::fflush(stdout);
}

double logged_seconds_of_first_routing(SimulatedSubnet& live) {
    double seconds = 0;
    line_after(live, "verified, in ", event_patience) >> seconds;
    return seconds;
}

void print_repairs(const std::string& dump) {
    ClockedSubnet subnet(dump, "ibweave", {"CLOCK_SWEEPS=1", "PRELOAD=" IBWEAVE_WIRE_RECORDER});
    std::vector<double> repairs;
    std::vector<double> busy_joins;
    std::vector<double> quiet_joins;
    for (unsigned turn = 0; turn < cables_pulled; ++turn) {
        subnet.settle();
        quiet_joins.push_back(subnet.time_a_join(2 * turn));
        subnet.pull(turn);
        const double start = subnet.await_step().start;
        busy_joins.push_back(subnet.time_a_join(2 * turn + 1));
        repairs.push_back(subnet.await_first_block(true, start) - start);
    }
    const auto row = [](const char* work, double seconds, const char* other, double other_seconds) {
        fmt::print("| {} | {:.4f} | {} | {:.4f} | {:.2f} |\n", work, seconds, other, other_seconds,
                   seconds / other_seconds);
    };
    row("One cable, from the hook to the first LFT block on the wire", median_of(repairs),
        "the first routing", logged_seconds_of_first_routing(subnet.live));
    row("A join right after that sweep, to its first MFT block", median_of(busy_joins),
        "one in a quiet subnet", median_of(quiet_joins));
}

double time_a_large_join(const std::string& dump, const std::string& engine) {
    SimulatedSubnet live(dump);
    start_timed(live, engine);
    live.await_log("SUBNET UP", 1, event_patience);
    const Fabric fabric = live.discover();
    const std::vector<EndpointIndex> hosts = hosts_of(fabric);
    live.request("join", "ff12:7e57:ffff::1", fabric, std::span(hosts).first(10'000));
    live.sweep(event_patience);
    double seconds = 0;
    line_after(live, "tree timer: ", event_patience) >> seconds;
    return seconds;
}

void print_events(const Words& parts) {
    const auto is_wanted = [&](const char* part) {
        return parts.empty() || std::ranges::count(parts, part) > 0;
    };
    if (is_wanted("cable")) {
        fmt::print(
            "| Configured | Routed by | Seconds from the pull | Of those, from the first hook | "
            "MADs from that hook | All "
            "MADs | Verdict |\n|---|---|--:|--:|--:|--:|---|\n");
        // ftree refuses a tree that lacks a cable.
        for (const char* engines : {"ibweave", "ftree,minhop", "minhop", "dfsssp"})
            print_pulled_cable(generated({"mport", "24", "3", "--scramble"}), engines);
    }
    const std::string dump = generated({"mport", "36", "3"});
    fmt::print("\n| Work | Seconds | Beside | Seconds | Ratio |\n|---|--:|---|--:|--:|\n");
    if (is_wanted("repair")) print_repairs(dump);
    if (!is_wanted("join")) return;
    const double stock = time_a_large_join(dump, "ftree");
    const double ours = time_a_large_join(dump, "ibweave");
    fmt::print(
        "| OpenSM's builder, for one join into a group of 10,000 | {:.4f} | ours | {:.4f} | {:.1f} "
        "|\n",
        stock, ours, stock / ours);
}

}  // namespace

}  // namespace ibweave::testing

int main(int count, char** arguments) try {
    ibweave::testing::print_events({arguments + 1, arguments + count});
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
