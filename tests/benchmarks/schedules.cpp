// The gain of the default schedule over one with no partition, on ibweave's own tables.

#include <fmt/format.h>

#include "harness/multicasts.hpp"
#include "harness/sites.hpp"
#include "study/statistics.hpp"
#include "theses/collective/schedule_chooser.hpp"
#include "topology/generate/recipe.hpp"

namespace ibweave::testing {

namespace {

constexpr std::uint64_t schedule_seeds = 5;

struct MulticastLoad {
    const char* name;
    unsigned multicasts;
    unsigned sources;
    unsigned destinations;
};

constexpr std::array multicast_loads{MulticastLoad{"16 sources", 16, 16, 80},
                                     MulticastLoad{"160 sources", 160, 160, 80},
                                     MulticastLoad{"4 sources of 40 each", 160, 4, 80}};

std::string gain_under(const MulticastLoad& load, const Fabric& fabric,
                       const ScheduleChooser& chooser) {
    std::vector<double> gains;
    for (std::uint64_t seed = 1; seed <= schedule_seeds; ++seed) {
        const auto [fastest, cycles] = chooser.choose(
            random_multicasts(fabric, load.multicasts, load.sources, load.destinations, seed),
            chooser.candidates({}), chooser.has_whole_grid(), Workers());
        gains.push_back(cycles.front() / cycles[fastest]);
    }
    const Interval gain = interval_of(gains);
    return fmt::format("{:.2f} ± {:.2f}", gain.mean, gain.margin);
}

void print_gains() {
    fmt::print("| Fabric |");
    for (const MulticastLoad& load : multicast_loads) fmt::print(" {} |", load.name);
    fmt::print("\n|---|--:|--:|--:|\n");
    for (const Recipe& recipe : std::vector<Recipe>{{"mesh", {"8,8,8"}},
                                                    {"mesh", {"16,16"}},
                                                    {"torus", {"8,8,8"}},
                                                    {"torus", {"16,16"}},
                                                    {"mport", {"12", "3"}},
                                                    {"fattree", {"24,16", "1,6"}},
                                                    {"dragonfly", {"6", "3", "3"}}}) {
        const Fabric fabric(generate_fabric(recipe));
        ScheduleChooser chooser(fabric, {});
        chooser.use_tables(fresh_tables(fabric, {}, {}, log_nothing));
        fmt::print("| `{}` |", command_for(recipe));
        for (const MulticastLoad& load : multicast_loads)
            fmt::print(" {} |", gain_under(load, fabric, chooser));
        fmt::print("\n");
    }
}

}  // namespace

}  // namespace ibweave::testing

int main() {
    ibweave::testing::print_gains();
}
