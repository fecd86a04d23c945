// The balance and the diversity of the LIDs after the base LID, afresh and through repairs.

#include <map>
#include <set>

#include "fabric/link_slowness.hpp"
#include "harness/history.hpp"
#include "harness/routes.hpp"

namespace ibweave::testing {

namespace {

/// The routes on each link, from all hosts to the LIDs at one offset that `lfts` has entries for.
std::vector<double> routes_at_offset(const OfflineSubnet& subnet, const Lfts& lfts,
                                     unsigned offset) {
    const Fabric& fabric = subnet.fabric();
    std::vector<double> routes(fabric.link_count());
    for (const EndpointIndex host : hosts_of(fabric)) {
        const Lid lid = subnet.lids().block(host).base + offset;
        if (lid > lfts.highest_lid() || lfts.entry(0, lid) == no_port) continue;
        const auto column = lfts.column(lid);
        for (SwitchIndex source = 0; source < fabric.switch_count(); ++source) {
            const unsigned senders = fabric.hosts_on(source);
            for (SwitchIndex at = source;
                 senders > 0 && at != fabric.endpoints()[host].attached_switch;) {
                const LinkIndex link = fabric.link_index(at, column[at]);
                routes[link] += senders;
                at = fabric.links()[link].peer_switch;
            }
        }
    }
    return routes;
}

std::vector<double> routes_at_offset(const OfflineSubnet& subnet, unsigned offset) {
    return routes_at_offset(subnet, subnet.unicast().lfts, offset);
}

double peak_at_offset(const OfflineSubnet& subnet, unsigned offset) {
    std::vector<double> loads = routes_at_offset(subnet, offset);
    std::ranges::transform(loads, link_slowness(subnet.fabric(), false), loads.begin(),
                           std::multiplies{});
    return std::ranges::max(loads);
}

double peak_of_further_lids(const OfflineSubnet& subnet) {
    double peak = 0;
    for (unsigned offset = 1; offset < 1U << subnet.lids().lmc(); ++offset)
        peak = std::max(peak, peak_at_offset(subnet, offset));
    return peak;
}

/// Among the pairs of a leaf and a host elsewhere, those in which two LIDs leave by one port.
double share_of_crowded_pairs(const OfflineSubnet& subnet) {
    const Fabric& fabric = subnet.fabric();
    std::map<bool, double> pairs;
    for (const EndpointIndex host : hosts_of(fabric)) {
        const LidBlock block = subnet.lids().block(host);
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            if (fabric.hosts_on(at) == 0 || at == fabric.endpoints()[host].attached_switch)
                continue;
            std::set<Port> ports;
            for (unsigned offset = 0; offset < block.size; ++offset)
                ports.insert(subnet.unicast().lfts.entry(at, block.base + offset));
            ++pairs[ports.size() < block.size];
        }
    }
    return pairs[true] / (pairs[true] + pairs[false]);
}

/// Its leaves have twice as many cables up as a host has LIDs at LMC 2, or more.
Inventory draw_wide_tree() {
    return mport(2 * draw(8U, 11U), 2, {.scramble = true});
}

}  // namespace

TEST(FurtherLids, EveryOffsetOfAnyFabricIsAsBalancedAsTheBaseLids) {
    check_property(100, [] {
        const auto subnet =
            routed(draw_fabric(), with_lmc(draw(1U, 4U), draw(0, 1) == 0 ? "tree" : "general"));
        EXPECT_LE(peak_of_further_lids(*subnet), 1.0501 * peak_at_offset(*subnet, 0));
    });
}

TEST(FurtherLids, OnAWholeTreeEveryOffsetHasTheLoadsOfTheBaseLids) {
    check_property(20, [] {
        const unsigned lmc = draw(1U, 4U);
        const auto subnet =
            routed(mport(2 * draw(2U, 6U), draw(2U, 3U), {.scramble = true}), with_lmc(lmc));
        const std::vector<double> base = routes_at_offset(*subnet, 0);
        for (unsigned offset = 1; offset < 1U << lmc; ++offset)
            ASSERT_EQ(routes_at_offset(*subnet, offset), base) << offset;
    });
}

TEST(FurtherLids, AWornTreeKeepsThemApart) {
    check_property(15, [] {
        const Damage damage{
            .dead_links = draw(1U, 5U), .dead_hosts = draw(0U, 12U), .seed = draw(1U, 1000U)};
        const auto subnet = routed(degrade(draw_wide_tree(), damage), with_lmc(draw(1U, 2U)));
        EXPECT_LT(share_of_crowded_pairs(*subnet), 0.002);
    });
}

TEST(FurtherLids, RepairsKeepThemBalancedAndApartAndLeadHome) {
    std::vector<double> peaks;
    std::vector<double> crowded;
    check_property(12, [&] {
        const Inventory whole = draw(0, 3) > 0 ? draw_wide_tree() : mport(12, 3);
        const Settings settings = with_lmc(draw(1U, 2U));
        const LidMap lids = fresh_lids(Fabric(whole), settings);
        const auto subnet = std::make_unique<OfflineSubnet>(settings, log_nothing);
        route_unicast(*subnet, Fabric(whole), lids);
        const Lfts first = subnet->unicast().lfts;
        for (int step = 0; step < 3; ++step) {
            if (draw(0, 1) == 0) subnet->prepare();
            const Fabric worn(degrade(whole, {.dead_links = draw(1U, 4U),
                                              .dead_switches = draw(0U, 3U) / 3,
                                              .dead_hosts = 3 * draw(0U, 1U),
                                              .seed = draw(1U, 1000U)}));
            route_unicast(*subnet, worn, carry_over(lids, Fabric(whole), worn));
            peaks.push_back(peak_of_further_lids(*subnet) / peak_at_offset(*subnet, 0));
            crowded.push_back(share_of_crowded_pairs(*subnet));
        }
        route_unicast(*subnet, Fabric(whole), lids);
        EXPECT_TRUE(subnet->unicast().lfts == first);
    });
    // A few repairs miss the balance, or give up some diversity for it.
    std::ranges::sort(peaks);
    EXPECT_LE(peaks[peaks.size() * 9 / 10], 1.0501);
    EXPECT_LE(peaks.back(), 1.15);
    std::ranges::sort(crowded);
    EXPECT_EQ(crowded[crowded.size() / 2], 0);
    EXPECT_LT(crowded.back(), 0.03);
}

TEST(FurtherLids, NewHostsMoveHardlyAnyRouteThatTheyDoNotOverloadBySending) {
    check_property(10, [] {
        const Inventory whole = mport(2 * draw(14U, 18U), 2);
        const Fabric fewer(degrade(whole, {.dead_hosts = draw(1U, 40U), .seed = draw(1U, 1000U)}));
        const LidMap lids = fresh_lids(Fabric(whole), with_lmc(2));
        OfflineSubnet subnet(with_lmc(2), log_nothing);
        const LidMap fewer_lids = carry_over(lids, Fabric(whole), fewer);
        route_unicast(subnet, fewer, fewer_lids);
        const Lfts before = subnet.unicast().lfts;
        route_unicast(subnet, Fabric(whole), lids);
        const double limit = 1.0501 * peak_at_offset(subnet, 0);
        EXPECT_LE(peak_of_further_lids(subnet), limit);
        for (unsigned offset = 0; offset < 4; ++offset) {
            if (std::ranges::max(routes_at_offset(subnet, before, offset)) > limit) continue;
            const auto has_moved = [&](EndpointIndex host) {
                const Lid lid = fewer_lids.block(host).base + offset;
                return !std::ranges::equal(before.column(lid), subnet.unicast().lfts.column(lid));
            };
            EXPECT_LE(std::ranges::count_if(hosts_of(fewer), has_moved), offset == 0 ? 0 : 2);
        }
    });
}

TEST(FurtherLids, HostsThatBootLaterKeepTheBalance) {
    check_property(16, [] {
        const Inventory whole = mport(2 * draw(3U, 5U), 3);
        const Settings settings = with_lmc(draw(1U, 3U));
        const LidMap lids = fresh_lids(Fabric(whole), settings);
        const unsigned seed = draw(1U, 1000U);
        OfflineSubnet subnet(settings, log_nothing);
        const auto route_without = [&](unsigned off) {
            const Fabric running(degrade(whole, {.dead_hosts = off, .seed = seed}));
            route_unicast(subnet, running, carry_over(lids, Fabric(whole), running));
        };
        unsigned off = Fabric(whole).host_count() / 2;
        const unsigned at_a_time = draw(0, 1) == 0 ? off : draw(3U, 12U);
        route_without(off);
        while (off > 0) {
            off -= std::min(off, at_a_time);
            route_without(off);
            ASSERT_LE(peak_of_further_lids(subnet), 1.0501 * peak_at_offset(subnet, 0)) << off;
        }
    });
}

TEST(FurtherLids, SplitFlowsOfAWholeTreeMeetOnAllTheirPathsOrOnNone) {
    const auto subnet = routed(mport(16, 2, {.scramble = true}), with_lmc(2));
    const std::vector<EndpointIndex> hosts = hosts_of(subnet->fabric());
    std::set<std::set<LinkIndex>> sets_of_first_links;
    for (const EndpointIndex host : std::span(hosts).subspan(8)) {
        std::set<LinkIndex> links;
        for (unsigned offset = 0; offset < 4; ++offset)
            links.insert(path_of(*subnet, hosts[0], subnet->lids().block(host).base + offset)[0]);
        sets_of_first_links.insert(links);
    }
    EXPECT_EQ(sets_of_first_links.size(), 2U);
}

}  // namespace ibweave::testing
