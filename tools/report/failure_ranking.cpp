#include "tools/report/failure_ranking.hpp"

#include <algorithm>

#include "support/errors.hpp"
#include "tools/common/output.hpp"

namespace ibweave {

namespace {

constexpr std::size_t failures_printed_by_default = 20;

using WorstFirst = std::span<const RankedFailure* const>;

void print_failures(WorstFirst failures) {
    constexpr const char* row = "{:>8} {:>9} {:>9} {:>7} {:>8}{}  {:<15} {}\n";
    print(row, "Cut off", "Load", "Entries", "Stages", "Blanked",
          failures.front()->site_routes ? "  Routes now" : "", "Transition", "Part");
    for (const RankedFailure* some : failures)
        print(row, some->severity.cut_off, fmt::format("{:.0f}", some->severity.load),
              some->entries, some->stages, some->blanked,
              some->site_routes ? fmt::format("{:>12}", *some->site_routes) : "", some->verdict,
              some->part);
}

/// Any leaf cuts its hosts off, and would push all cables out of one list.
void print_ranking(WorstFirst failures, std::size_t top) {
    const auto harmless = std::ranges::partition_point(failures, [](const RankedFailure* some) {
        return some->severity.has_no_tables || some->severity.cut_off > 0;
    });
    for (const auto& [some, effect] :
         {std::pair{std::span(failures.begin(), harmless), "cut hosts off"},
          std::pair{std::span(harmless, failures.end()), "cut nobody off"}}) {
        if (some.empty()) continue;
        const auto worst = some.first(std::min(some.size(), top));
        print("The worst {} of {} single failures that {}:\n", worst.size(), some.size(), effect);
        print_failures(worst);
    }
}

}  // namespace

void show_ranking(const FailureRanking& ranking, std::size_t top, bool json) {
    if (ranking.failures.size() < ranking.total)
        throw InputError("{} of the {} failures are in none of these shards",
                         ranking.total - ranking.failures.size(), ranking.total);
    std::vector<const RankedFailure*> sorted;
    for (const auto& [place, failure] : ranking.failures) sorted.push_back(&failure);
    std::ranges::stable_sort(sorted, std::greater{}, &RankedFailure::severity);
    if (!json) {
        print("The busiest link has a load of {:.0f} now.\n", ranking.load_before);
        return print_ranking(sorted, top > 0 ? top : failures_printed_by_default);
    }
    if (top > 0) sorted.resize(std::min(top, sorted.size()));
    Json list = Json::array();
    for (const RankedFailure* failure : sorted) list.push_back(failure->details);
    print_json(
        {{"before", ranking.before}, {"tried", ranking.total}, {"failures", std::move(list)}});
}

}  // namespace ibweave
