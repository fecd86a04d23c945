// repairs_benchmark: prints how good the tables are after power-ons, after the loss of a bridge,
// and after long histories with no rebalance.

#include <fmt/format.h>

#include <numeric>

#include "harness/episodes.hpp"
#include "harness/fabrics.hpp"
#include "median.hpp"
#include "plan/addressing.hpp"
#include "support/stopwatch.hpp"

namespace ibweave::testing {

namespace {

constexpr std::uint64_t orders_of_waves = 8;

void print_row(const std::string& event, const std::string& shape, const std::string& result) {
    fmt::print("| {} | `{}` | {} |\n", event, shape, result);
}

void power_on_with_state(const std::string& shape, unsigned vls = 1) {
    unsigned returns = 0;
    std::uint64_t blanked = 0;
    for (std::uint64_t seed = 0; seed <= orders_of_waves; ++seed) {
        Episode episode(recipe_of(shape), {.vls = vls});
        const auto waves = static_cast<unsigned>(seed + 1);
        const Homecoming end = leave_and_return(
            episode, seed == 0 ? episode.isolation() : episode.power_on(waves, seed));
        returns += end.has_first_tables ? 1 : 0;
        blanked += end.blanked;
    }
    print_row(
        fmt::format("A power-on in 2 to {} waves with the state kept, or the SM's switch cut off{}",
                    orders_of_waves + 1, vls > 1 ? fmt::format(", on {} VLs", vls) : ""),
        shape,
        fmt::format("The first tables return in {} of {} cases, with {} entries blanked", returns,
                    orders_of_waves + 1, blanked));
}

void power_on_without_state(const std::string& shape) {
    double least = 1;
    for (std::uint64_t seed = 1; seed <= orders_of_waves; ++seed) {
        Episode episode(recipe_of(shape));
        least = std::min(least, power_on_cold(episode, 6, seed).share_of_bandwidth);
    }
    print_row(fmt::format("A cold power-on in six waves, the worst of {} orders", orders_of_waves),
              shape, fmt::format("{:.1f}% of a fresh routing's bandwidth", 100 * least));
}

void add_uplinks(const std::string& shape) {
    Episode episode(recipe_of(shape));
    print_row("A leaf starts with one uplink, and gets the others one at a time", shape,
              fmt::format("{} flows on the worst link of a shift",
                          shift_flows_after_new_uplinks(episode)));
}

void lose_a_bridge() {
    Episode episode(recipe_of("mport 36 3", {.dead_links = 233, .scramble = true}));
    episode.emulator.omit_advice();
    const double before = episode.play({}).peak_load;
    const Fabric& whole = episode.fabric;
    const OfflineSubnet& subnet = episode.emulator.subnet();
    EmulatedFabric emulated(whole, {});
    const Event loss{Event::Kind::SwitchDown,
                     whole.link_index(switch_named(whole, "L2-00010"), management_port)};
    emulated.apply(loss);
    const Fabric rest(emulated.discovery().inventory);
    const LidMap lids =
        address_fabric(Topology(rest, Workers()), subnet.records(), {}, log_nothing).lids;
    const auto seconds_from = [&](const Epoch& epoch) {
        const Observation observation{{rest, Workers()}, lids};
        Stopwatch stopwatch;
        plan(epoch, observation, subnet.intent);
        return stopwatch.lap();
    };
    std::vector<double> ratios(3);
    for (double& ratio : ratios) ratio = seconds_from(subnet.controller.epoch()) / seconds_from({});
    print_row(
        "The bridge L2-00010 is lost", "mport 36 3 --scramble --dead-links 233",
        fmt::format("{:.2f} times the load on the busiest link, in {:.1f} times the time of a "
                    "fresh routing",
                    episode.play({loss}).peak_load / before, median_of(ratios)));
}

void soak(const std::string& shape) {
    Episode episode(recipe_of(shape));
    const std::vector<double> ratios = drift_in_a_soak(episode, 200, 1);
    print_row(
        "200 events with no rebalance", shape,
        fmt::format("{:.2f} times a fresh routing's busiest link on average and {:.2f} at "
                    "most, with {} entries blanked",
                    std::reduce(ratios.begin(), ratios.end()) / static_cast<double>(ratios.size()),
                    std::ranges::max(ratios), episode.blanked));
}

}  // namespace

}  // namespace ibweave::testing

int main() {
    using namespace ibweave::testing;
    fmt::print("| Events | Fabric | Result |\n|---|---|---|\n");
    for (const char* shape : {"mport 24 2", "hypercube 6 1", "dragonfly 4 2 2"})
        power_on_with_state(shape);
    power_on_with_state("torus 6,6 1", 4);
    for (const char* shape : {"mport 24 2", "dragonfly 4 2 2"}) power_on_without_state(shape);
    add_uplinks("fattree 16,16 1,8");
    lose_a_bridge();
    for (const char* shape : {"torus 6,6 2", "dragonfly 4 2 2", "random 40 4 2", "mesh 6,6 2"})
        soak(shape);
}
