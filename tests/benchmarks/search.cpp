// Looks for fabrics on which a stock engine beats the plugin, in the real OpenSM under ibsim.
//   search_benchmark [COUNT [FIRST-SEED]]   prints each miss, and then a Markdown table by family
// It exits with 1 if there is a miss, and with 2 if it cannot search.

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "benchmarks/timed_subnet.hpp"
#include "harness/fabrics.hpp"
#include "harness/sites.hpp"
#include "support/text.hpp"

namespace ibweave::testing {

namespace {

constexpr unsigned most_searched_hosts = 700;
constexpr int seconds_for_an_engine = 60;
constexpr double highest_routes_ratio = 1.1;
constexpr double lowest_bandwidth_ratio = 0.98;

/// An engine that crashes or hangs has not routed. A simulator that fails ends the search.
Measured try_engine(const std::string& dump, const std::string& engine) {
    SimulatedSubnet live(dump);
    try {
        return measure_engine(live, engine, seconds_for_an_engine);
    } catch (const std::runtime_error&) {
        return {};
    }
}

struct StockResult {
    std::string engine;
    Measured measured;
};

struct Contest {
    Measured ours;
    std::vector<StockResult> stock;  ///< Only those that are safe for hosts on one VL.

    bool has_ratios() const { return ours.connects_hosts && !stock.empty(); }

    const StockResult& fewest_routes() const {
        return *std::ranges::min_element(
            stock, {}, [](const StockResult& result) { return result.measured.peak_load; });
    }
    const StockResult& most_bandwidth() const {
        return *std::ranges::max_element(stock, {}, [](const StockResult& result) {
            return result.measured.weighted_bandwidth;
        });
    }

    double routes_ratio() const { return ours.peak_load / fewest_routes().measured.peak_load; }
    double bandwidth_ratio() const {
        return ours.weighted_bandwidth / most_bandwidth().measured.weighted_bandwidth;
    }

    bool is_miss() const {
        return !ours.is_sound() || (has_ratios() && (routes_ratio() > highest_routes_ratio ||
                                                     bandwidth_ratio() < lowest_bandwidth_ratio));
    }
};

Contest hold_contest(const Inventory& inventory) {
    const std::string dump = dump_of(Fabric(inventory));
    Contest contest{try_engine(dump, "ibweave")};
    for (const char* engine : {"minhop", "dfsssp", "nue", "dor"}) {
        if (const Measured measured = try_engine(dump, engine); measured.is_safe_for_hosts())
            contest.stock.push_back({engine, measured});
    }
    return contest;
}

std::string describe_miss(const Contest& contest) {
    if (!contest.ours.routed) return "ibweave gives no tables";
    if (!contest.ours.is_sound()) return "ibweave has " + contest.ours.verdict();
    const StockResult& by_routes = contest.fewest_routes();
    const StockResult& by_bandwidth = contest.most_bandwidth();
    return fmt::format(
        "load {:.0f} to {}'s {:.0f} ({:.2f}), bandwidth {:.3f} to {}'s {:.3f} ({:.3f})",
        contest.ours.peak_load, by_routes.engine, by_routes.measured.peak_load,
        contest.routes_ratio(), contest.ours.weighted_bandwidth, by_bandwidth.engine,
        by_bandwidth.measured.weighted_bandwidth, contest.bandwidth_ratio());
}

/// Two cells: the worst, which `is_worse` sorts first, and the median.
template <typename Order>
std::string worst_and_median(std::vector<double> ratios, Order is_worse) {
    if (ratios.empty()) return "|";
    std::ranges::sort(ratios, is_worse);
    return fmt::format("{:.3f} | {:.3f}", ratios.front(),
                       (ratios[(ratios.size() - 1) / 2] + ratios[ratios.size() / 2]) / 2);
}

struct SearchTally {
    unsigned fabrics = 0;
    unsigned contested = 0;
    unsigned misses = 0;
    std::vector<double> routes_ratios;
    std::vector<double> bandwidth_ratios;

    void add(const Contest& contest) {
        ++fabrics;
        if (!contest.stock.empty()) ++contested;
        if (contest.is_miss()) ++misses;
        if (!contest.has_ratios()) return;
        routes_ratios.push_back(contest.routes_ratio());
        bandwidth_ratios.push_back(contest.bandwidth_ratio());
    }

    std::string row(std::string_view heading) const {
        return fmt::format("| {} | {} | {} | {} | {} | {} |\n", heading, fabrics, contested, misses,
                           worst_and_median(routes_ratios, std::greater{}),
                           worst_and_median(bandwidth_ratios, std::less{}));
    }
};

/// Returns the number of misses.
unsigned search_sites(std::uint64_t count, std::uint64_t first_seed) {
    std::map<std::string_view, SearchTally> by_family;
    SearchTally all;
    for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
        const SiteFabric site = draw_any_site(seed, most_searched_hosts);
        const Contest contest = hold_contest(site.inventory);
        by_family[site.family].add(contest);
        all.add(contest);
        if (contest.is_miss())
            std::cout << fmt::format("- Seed {}, `generate {}`{}: {}", seed, site.command,
                                     site.slow_spines == 0
                                         ? ""
                                         : fmt::format(" with {} spines at FDR", site.slow_spines),
                                     describe_miss(contest))
                      << std::endl;
    }
    std::cout << "\n| Family | Fabrics | With a loop-free stock result | Misses | Load ratio, "
                 "worst | Median | Bandwidth ratio, worst | Median |\n"
                 "|---|---|---|---|---|---|---|---|\n";
    for (const auto& [family, tally] : by_family) std::cout << tally.row(family);
    std::cout << all.row("All");
    return all.misses;
}

}  // namespace

}  // namespace ibweave::testing

int main(int count, char** arguments) try {
    using ibweave::parse_count;
    if (count > 3) throw std::runtime_error("usage: search_benchmark [COUNT [FIRST-SEED]]");
    const std::uint64_t fabrics = count > 1 ? parse_count(arguments[1], "COUNT", 1, ~0U) : 300;
    const std::uint64_t seed = count > 2 ? parse_count(arguments[2], "FIRST-SEED", 0, ~0U) : 1;
    return ibweave::testing::search_sites(fabrics, seed) == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
