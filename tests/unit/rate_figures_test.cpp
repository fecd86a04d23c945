#include "emulator/ranking.hpp"
#include "harness/history.hpp"
#include "metrics/balance.hpp"
#include "metrics/traffic.hpp"

namespace ibweave::testing {

namespace {

constexpr Rate rate_of_100{4, Speed::Edr};
constexpr Rate rate_of_25{1, Speed::Edr};

struct RateFigures {
    explicit RateFigures(const Inventory& parts, bool ignore_speeds = false) {
        const auto subnet = routed(parts);
        const Lfts& tables = subnet->unicast().lfts;
        const Request request =
            request_for(subnet->fabric(), subnet->lids(), Workers(1), ignore_speeds);
        balance = measure_balance(request, tables);
        traffic = measure_traffic(request, tables);
    }

    void expect_plain() const {
        EXPECT_EQ(balance.highest_load, static_cast<double>(balance.most_routes));
        EXPECT_EQ(traffic.weighted_bandwidth, traffic.random_bandwidth);
        EXPECT_EQ(traffic.shift_worst_load, traffic.shift_worst_link);
    }

    Balance balance;
    TrafficFigures traffic;
};

/// Switches in a row, with two hosts on the first and two on the last. Of the 24 permutations, 4
/// send no flow along the row, 16 send one each way, and 4 send two each way.
Inventory row_of_cables(const std::vector<Rate>& cables, Rate of_hosts = rate_of_100) {
    const auto last = static_cast<SwitchIndex>(cables.size());
    Inventory parts = bare_switches(last + 1);
    for (SwitchIndex at = 0; at < last; ++at) add_cable(parts, at, at + 1, cables[at]);
    for (const SwitchIndex at : {0U, 0U, last, last}) add_endpoint(parts, at);
    for (Endpoint& host : parts.endpoints) host.rate = of_hosts;
    return parts;
}

}  // namespace

TEST(FiguresByRate, CountASlowCableAsOftenAsItIsSlower) {
    const RateFigures figures(row_of_cables({rate_of_100, rate_of_25, rate_of_100}));
    EXPECT_EQ(figures.balance.most_routes, 4U);
    EXPECT_EQ(figures.balance.highest_load, 16);
    EXPECT_EQ(figures.traffic.shift_worst_link, 2U);
    EXPECT_DOUBLE_EQ(figures.traffic.shift_worst_load, 8);
    EXPECT_NEAR(figures.traffic.weighted_bandwidth, (4 + 16 * (1 + 0.25) / 2 + 4 * 0.125) / 24,
                0.02);
}

TEST(FiguresByRate, BandwidthDoesNotDependOnHowManyLinksAreSlow) {
    const RateFigures half(row_of_cables({rate_of_100, rate_of_25}));
    const RateFigures all(row_of_cables({rate_of_25, rate_of_25}));
    EXPECT_EQ(half.balance.highest_load, 16);
    EXPECT_EQ(all.balance.highest_load, 4);
    EXPECT_EQ(half.traffic.weighted_bandwidth, all.traffic.weighted_bandwidth);
    EXPECT_LT(all.traffic.weighted_bandwidth, all.traffic.random_bandwidth);
}

TEST(FiguresByRate, SlowHostsShareAFastCableAtNoCost) {
    const RateFigures figures(row_of_cables({rate_of_100}, {2, Speed::Edr}));
    EXPECT_NEAR(figures.traffic.weighted_bandwidth, 1, 1e-9);
    EXPECT_LT(figures.traffic.random_bandwidth, 0.95);
}

TEST(FiguresByRate, UnknownRatesCountAsThoseAroundThem) {
    RateFigures(row_of_cables({rate_of_100, Rate{}, rate_of_100})).expect_plain();
    RateFigures(row_of_cables({rate_of_25}, Rate{})).expect_plain();
    RateFigures(row_of_cables({Rate{}, Rate{}})).expect_plain();
}

TEST(FiguresByRate, EqualThePlainOnesAtOneRateOrIfSpeedsAreIgnored) {
    check_property(15, [] {
        Inventory parts = draw_fabric();
        RateFigures(parts, true).expect_plain();
        for (Cable& cable : parts.cables) cable.rate = {4, Speed::Fdr};
        for (Endpoint& host : parts.endpoints) host.rate = {4, Speed::Fdr};
        RateFigures(parts).expect_plain();
    });
}

TEST(FiguresByRate, FailuresAreRankedAlikeThoughOneMovesTheMedian) {
    Inventory parts = row_of_cables({rate_of_25});
    add_cable(parts, 0, 1, rate_of_100);
    History history(parts);
    const std::vector<Event> failures = single_failures(history.fabric);
    OfflineSubnet& subnet = history.emulator.subnet();
    const std::vector<Step> steps =
        try_failures({history.fabric, {}, std::nullopt, {subnet.records(), subnet.state()}},
                     std::span(failures).last(2), [](std::size_t, std::size_t) {});
    EXPECT_EQ(steps[0].peak_load, steps[1].peak_load);
    EXPECT_EQ(severity_of(steps[0], history.first).load, 4);
    EXPECT_EQ(severity_of(steps[1], history.first).load, 16);
}

}  // namespace ibweave::testing
